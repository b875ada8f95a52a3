/** The text of a PDF file, and what it says about itself. */
import { messageOf } from '../../base/errors.ts';
import { FailureError } from '../../records/failures.ts';
import { tagsOf, type FileContent } from '../file-content.ts';
import { closeAccentGaps, hasSpacedAccent, type Shown } from './accent-gaps.ts';
import { decodeRuns, UNKNOWN } from './characters.ts';
import { layOut } from './layout.ts';
import { sheetsOf, type Sheet } from './runs.ts';

const WARNINGS = 1;
/** What PDF.js says when it passes over text. */
const LOST_TEXT = /loadFont - \w+ failed|getTextContent - ignoring|Font ".*" is not available|Invalid stream/;
/** What programs put where the author gave no title. */
const NO_TITLE =
  /^(?:untitled|unbenannt|sans titre|title|document ?\d*)$|^Microsoft \w+ - |\.(?:docx?|dvi|tex|pdf|e?ps|indd|qx[dp]|rtf|odt)$/i;
const UNDECODED = /[\ufffd\p{Co}]/gu;

export async function readPdf(bytes: Uint8Array): Promise<FileContent> {
  const { sheets, info, damaged } = await readPages(bytes);
  decodeRuns(sheets.flatMap(({ runs }) => runs));
  const undecoded = new Set(damaged);
  let hasText = false;
  for (const { page, runs } of sheets) {
    for (const { text } of runs) {
      const known = text.replace(UNDECODED, '');
      if (known !== text) undecoded.add(page);
      hasText ||= known.trim() !== '';
    }
  }
  if (!hasText && undecoded.size > 0)
    throw new FailureError('pdf_undecodable', 'the text of the PDF cannot be decoded; it needs OCR');
  if (!hasText) throw new FailureError('pdf_no_text', 'the PDF holds no text; it may be a scan');
  const { blocks, title } = layOut(sheets);
  const entry = (name: string): string | undefined =>
    (typeof info[name] === 'string' && info[name].trim()) || undefined;
  const ownTitle = entry('Title');
  return {
    type: 'application/pdf',
    blocks,
    undecodedPages: undecoded.size > 0 ? [...undecoded].sort((a, b) => a - b) : undefined,
    // Its dates are left out: they tell when the file was made, not when the work was published.
    facts: {
      title: ownTitle && !NO_TITLE.test(ownTitle) ? ownTitle : title.includes(UNKNOWN) ? '' : title,
      tags: tagsOf([entry('Keywords') ?? '']),
      author: entry('Author'),
      description: entry('Subject'),
      declaredLanguage: entry('Language'),
    },
  };
}

/** `damaged` has the numbers of the pages on which PDF.js passed over text. */
async function readPages(
  bytes: Uint8Array,
): Promise<{ sheets: Sheet[]; info: Record<string, unknown>; damaged: number[] }> {
  // unpdf takes the CMaps of CJK fonts, and the standard fonts, from the package pdfjs-dist.
  const { getDocumentProxy, getResolvedPDFJS } = await import('unpdf');
  const { OPS } = await getResolvedPDFJS();
  let pdf: Awaited<ReturnType<typeof getDocumentProxy>> | undefined;
  // PDF.js tells of lost text only on the console. That is this thread's own, and it reads one file at a time.
  const { warn } = console;
  let losses = 0;
  console.warn = (message) => void (LOST_TEXT.test(String(message)) && losses++);
  try {
    // PDF.js takes over the array that it is given. It decodes no image larger than `maxImageSize`.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: WARNINGS, maxImageSize: 0 });
    const sheets: Sheet[] = [];
    const damaged: number[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      losses = 0;
      const page = await pdf.getPage(number);
      const { items: parts, styles } = await page.getTextContent({ disableNormalization: true });
      const items = parts.filter((item) => 'str' in item);
      if (items.some(hasSpacedAccent)) {
        const { fnArray, argsArray } = await page.getOperatorList();
        const shown = argsArray.filter((_, at) => fnArray[at] === OPS.showText) as [Shown[]][];
        closeAccentGaps(
          items,
          shown.map(([glyphs]) => glyphs),
        );
      }
      sheets.push(...sheetsOf({ view: page.view, items, styles }, number));
      page.cleanup();
      if (losses === 0) continue;
      damaged.push(number);
      // With its fonts forgotten, it warns again on the next page that has the broken one.
      await pdf.cleanup();
    }
    return { sheets, damaged, info: (await pdf.getMetadata()).info as Record<string, unknown> };
  } catch (error) {
    throw error instanceof Error && error.name === 'PasswordException'
      ? new FailureError('pdf_encrypted', 'the PDF needs a password')
      : new FailureError('pdf_broken', `the PDF cannot be read: ${messageOf(error)}`);
  } finally {
    console.warn = warn;
    await pdf?.loadingTask.destroy();
  }
}
