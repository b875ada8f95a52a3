/** The text of a PDF file, and what it says about itself. */
import { messageOf } from '../base/errors.ts';

export interface PdfContent {
  /** A line for each printed line, and an empty one between pages. */
  text: string;
  facts: { title: string; tags: string[]; author?: string; description?: string; declaredLanguage?: string };
}

export interface PdfProblem {
  code: 'pdf_broken' | 'pdf_encrypted' | 'pdf_no_text';
  message: string;
}

const ERRORS_ONLY = 0;

export async function readPdf(bytes: Uint8Array): Promise<PdfContent | PdfProblem> {
  const { getDocumentProxy } = await import('unpdf');
  let pdf: Awaited<ReturnType<typeof getDocumentProxy>> | undefined;
  try {
    // PDF.js takes over the array that it is given, and logs its warnings to stdout.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: ERRORS_ONLY });
    const pages: string[] = [];
    // One page at a time, where unpdf's own `extractText` would hold them all.
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const { items } = await page.getTextContent();
      pages.push(items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join(''));
      page.cleanup();
    }
    const text = pages.flatMap((page) => page.replaceAll('\0', '').trim() || []).join('\n\n');
    if (text === '') return { code: 'pdf_no_text', message: 'the PDF holds no text; it may be a scan' };
    return { text, facts: factsOf((await pdf.getMetadata()).info as Record<string, unknown>) };
  } catch (error) {
    return error instanceof Error && error.name === 'PasswordException'
      ? { code: 'pdf_encrypted', message: 'the PDF needs a password' }
      : { code: 'pdf_broken', message: `the PDF cannot be read: ${messageOf(error)}` };
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

/** Its dates are left out: they tell when the file was made, not when the work was published. */
function factsOf(info: Record<string, unknown>): PdfContent['facts'] {
  const entry = (name: string): string | undefined =>
    (typeof info[name] === 'string' && info[name].trim()) || undefined;
  return {
    title: entry('Title') ?? '',
    tags: (entry('Keywords') ?? '').split(/[,;]/).flatMap((tag) => tag.trim() || []),
    author: entry('Author'),
    description: entry('Subject'),
    declaredLanguage: entry('Language'),
  };
}
