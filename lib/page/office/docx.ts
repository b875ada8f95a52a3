/** A Word file as HTML. */
import { tagsOf } from '../file-content.ts';
import { commonFacts, textsOf, type Converted } from './facts.ts';
import { STYLE_MAP, WordMarkup } from './word-markup.ts';
import { WordStyles } from './word-styles.ts';
import type { Zip } from './zip.ts';

const NOTE_START = /<li id="(?:foot|end)note-[^"]*">(?:<p>)?/g;
const HAS_TEXT = /^word\/(?:document|footnotes|endnotes)\d*\.xml$/;

export async function convertDocx(zip: Zip): Promise<Converted> {
  const { default: mammoth } = await import('mammoth');
  const markup = new WordMarkup(new WordStyles(zip));
  const buffer = zip.repack(
    (name) => /\.(?:xml|rels)$/i.test(name),
    (xml, name) => (HAS_TEXT.test(name) ? markup.rewrite(xml) : xml),
  );
  const { value } = await mammoth.convertToHtml(
    { buffer },
    {
      styleMap: STYLE_MAP,
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
    },
  );
  const find = zip.elementsIn('docProps/core.xml');
  // Mammoth adds a link back to the text after each note.
  const html = markup.restore(value).replace(/ <a href="#(?:foot|end)note-ref-[^"]*">↑<\/a>/g, '');
  // Without its mark, a note in plain text could not be told from the others.
  let count = 0;
  const marked = html.replace(NOTE_START, (start) => `${start}<a href="#mark">[${++count}]</a> `);
  return { parts: [marked], facts: { ...commonFacts(find), tags: tagsOf(textsOf(find('keywords'))) } };
}
