/** A Word file as HTML. */
import { tagsOf } from '../file-content.ts';
import { commonFacts, textsOf, type Converted } from './facts.ts';
import type { Zip } from './zip.ts';

const STYLES = ["p[style-name='Title'] => h1:fresh", "p[style-name='Quote'] => blockquote > p:fresh"];
/** Mammoth passes over equations, so they are handed to it as runs of plain text. */
const EQUATION = /<m:oMath[ >][^]*?(?:<\/m:oMath>|$)/g;

export async function convertDocx(zip: Zip): Promise<Converted> {
  const { default: mammoth } = await import('mammoth');
  const buffer = zip.repack((name) => /\.(?:xml|rels)$/i.test(name), withPlainEquations);
  const { value } = await mammoth.convertToHtml(
    { buffer },
    {
      styleMap: STYLES,
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
    },
  );
  const find = zip.elementsIn('docProps/core.xml');
  // Mammoth adds a link back to the text after each note.
  const html = value.replace(/ <a href="#(?:foot|end)note-ref-[^"]*">↑<\/a>/g, '');
  return { parts: [html], facts: { ...commonFacts(find), tags: tagsOf(textsOf(find('keywords'))) } };
}

/** What stands before and after each part of an equation, so that 10³ or ½ does not become another number. */
const NOTATION: Record<string, [string, string]> = {
  sup: ['^(', ')'],
  sub: ['_(', ')'],
  num: ['(', ')/'],
  den: ['(', ')'],
  rad: ['√(', ')'],
  d: ['(', ')'],
  mr: ['[', ' ]'],
};

function withPlainEquations(xml: string): string {
  return xml.replace(/<\/?m:oMathPara(?: [^<>]*)?>/g, '').replace(EQUATION, (equation) => {
    let text = '';
    for (const [, slash, name, rest, content] of equation.matchAll(/<(\/?)m:(\w+)([^<>]*)>([^<]*)/g)) {
      if (name === 't' && !slash) text += content;
      else if (name === 'chr') text += /m:val="([^"]*)"/.exec(rest!)?.[1] ?? '';
      else if (Object.hasOwn(NOTATION, name!) && !rest!.endsWith('/'))
        text += NOTATION[name!]![slash ? 1 : 0];
    }
    return `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
  });
}
