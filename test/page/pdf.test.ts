import t from 'tap';
import { readPdfInTime } from '../../lib/page/pdf-thread.ts';
import { pdfOf } from '../support/pdf.ts';

/** Each form draws the next one ten times, so that the last is drawn a billion times. */
function endlessPdf() {
  const stream = (entries: string, content: string) =>
    `<< ${entries} /Length ${content.length} >>\nstream\n${content}\nendstream`;
  const resources = (form: number) => `/Resources << /XObject << /X ${form} 0 R >> /Font << /F 4 0 R >> >>`;
  const form = (level: number) =>
    stream(
      `/Subtype /Form /BBox [0 0 9 9] ${resources(level + 7)}`,
      level < 9 ? '/X Do '.repeat(10) : 'BT /F 1 Tf (a) Tj ET',
    );
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Count 1 /Kids [3 0 R] >>',
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 9 9] /Contents 5 0 R ${resources(6)} >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    stream('', '/X Do'),
    ...Array.from({ length: 10 }, (_, level) => form(level)),
  ].map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`);
  return Buffer.from(`%PDF-1.4\n${objects.join('')}trailer\n<< /Root 1 0 R >>\n%%EOF\n`);
}

t.test('a PDF that takes too long is a failure, and the next is still read', async (t) => {
  const results = await Promise.all([readPdfInTime(endlessPdf(), 2), readPdfInTime(pdfOf([['Oaks']]))]);
  t.match(results, [
    { code: 'too_complex', message: 'the PDF takes more than 2 s to read' },
    { text: 'Oaks' },
  ]);
});
