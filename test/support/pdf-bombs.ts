/** Small PDF files that cost far more to read than their size. */
import { deflateSync } from 'node:zlib';

/** Each form draws the next one ten times, so that the last is drawn a billion times. */
export function endlessPdf() {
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
  ];
  return fileOf(objects);
}

/** Its one stream is packed twice, and unpacks to 520 MB of spaces. */
export function inflatingPdf() {
  const content = deflateSync(deflateSync(Buffer.alloc(520e6, ' '), { level: 1 })).toString('latin1');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Count 1 /Kids [3 0 R] >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 9 9] /Contents 4 0 R >>',
    `<< /Filter [/FlateDecode /FlateDecode] /Length ${content.length} >>\nstream\n${content}\nendstream`,
  ];
  return fileOf(objects);
}

function fileOf(objects: string[]) {
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`, 'latin1');
}
