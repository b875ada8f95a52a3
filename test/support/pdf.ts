/** A small PDF file with a page for each list of lines. */
export function pdfOf(pages: string[][], options = {}) {
  const draw = (lines: string[]) =>
    `BT /F1 10 Tf 14 TL 40 800 Td ${lines.map((line) => `(${line}) '`).join(' ')} ET`;
  return drawnPdf(pages.map(draw), options);
}

/** A PDF file with a page for each content stream. `/F1` is Helvetica, and `fonts` defines more. */
export function drawnPdf(pages: string[], { title = '', isEncrypted = false, fonts = '' } = {}) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, page) => `${6 + 2 * page} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< /Title (${title}) >>`,
    `<< /Filter /Standard /V 1 /R 2 /P -1 /O (${'o'.repeat(32)}) /U (${'u'.repeat(32)}) >>`,
    ...pages.flatMap((content, page) => {
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents ${7 + 2 * page} 0 R
          /Resources << /Font << /F1 3 0 R ${fonts} >> >> >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const encryption = isEncrypted ? '/Encrypt 5 0 R /ID [(a) (a)]' : '';
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R ${encryption} >>`;
  return Buffer.from(`${file}${table}${trailer}\nstartxref\n${file.length}\n%%EOF\n`, 'latin1');
}
