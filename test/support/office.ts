/** Small DOCX, ODT and EPUB files. */
import { zipSync } from 'fflate';

export const zipOf = (parts: Record<string, string | Buffer>) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, Buffer.from(part)]))),
  );

const FACTS = '<dc:title>Marsh birds</dc:title><dc:creator>Jane Roe</dc:creator>';
const WORD = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
  xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"
  xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:wps="urn:shapes"`;

export const docxOf = (body: string, note = '', { styles = '', lists = '' } = {}) =>
  zipOf({
    'word/document.xml': `<w:document ${WORD}><w:body>${body}</w:body></w:document>`,
    'word/styles.xml': `<w:styles ${WORD}><w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/></w:style>${styles}</w:styles>`,
    'word/numbering.xml': `<w:numbering ${WORD}>${lists}</w:numbering>`,
    'word/footnotes.xml': `<w:footnotes ${WORD}><w:footnote w:id="1">${note}</w:footnote></w:footnotes>`,
    'docProps/core.xml': `<cp:coreProperties>${FACTS}<cp:keywords>reeds; nests</cp:keywords></cp:coreProperties>`,
  });

export const odtOf = (body: string, parts = {}) =>
  zipOf({
    mimetype: 'application/vnd.oasis.opendocument.text',
    'content.xml': `<office:document-content><office:automatic-styles>
      <style:style style:name="Up"><style:text-properties style:text-position="super 58%"/></style:style>
      <style:style style:name="Unseen"><style:text-properties text:display="none"/></style:style>
      <text:list-style style:name="From3"><text:list-level-style-number text:level="1" text:start-value="3"/><text:list-level-style-number text:level="2"/></text:list-style>
      <text:list-style style:name="L"><text:list-level-style-number text:level="1"/></text:list-style>
      </office:automatic-styles><office:body><office:text>${body}</office:text></office:body></office:document-content>`,
    'meta.xml': `<office:meta>${FACTS}<meta:keyword>reeds</meta:keyword><meta:keyword>nests</meta:keyword></office:meta>`,
    ...parts,
  });

/** The chapters lie in the zip in the reverse of their order in the book. */
export const epubOf = (chapters: string[], parts = {}) =>
  zipOf({
    'META-INF/container.xml': '<container><rootfile full-path="book/content.opf"/></container>',
    'book/content.opf': `<package>${FACTS}<dc:subject>reeds</dc:subject><dc:subject>nests</dc:subject>
      <dc:date>1911-05-06T00:00:00Z</dc:date>
      ${chapters.map((_, n) => `<item id="c${n}" href="part%20${n}.xhtml"/><itemref idref="c${n}"/>`).join('')}</package>`,
    ...Object.fromEntries(
      chapters
        .map((body, n) => [`book/part ${n}.xhtml`, `<html><head><title/></head><body>${body}</body></html>`])
        .reverse(),
    ),
    ...parts,
  });
