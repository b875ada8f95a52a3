/** A document with a token on each line, as Sketch Engine and the Corpus Workbench read it. */
import type { Block } from '../../html/blocks/blocks.ts';
import type { JsonRecord } from '../../records/types.ts';
import { SENTENCE_END, TokenStream } from '../../text/token-stream.ts';
import type { TokenStyle } from '../../text/tokens.ts';
import { metadataText } from './document.ts';
import { xmlText } from './xml.ts';

/** After this many tokens have been learnt they are forgotten, so that memory stays flat. */
const MAX_KNOWN = 1 << 18;
const GLUE = '<g/>\n';

/** Gives what stands between a document's tags. */
export function verticalWriter(style: TokenStyle): (blocks: Block[]) => string {
  let lines: string[];
  let stream: TokenStream | undefined;

  function sentencesOf(text: string): string {
    if (!stream || lines.length > MAX_KNOWN) {
      lines = [];
      stream = new TokenStream(style, ({ text, isGlued }) => {
        const token = /^[\p{L}\p{N}]+$/u.test(text)
          ? text
          : xmlText(text).replace(/&apos;|&quot;/g, (name) => (name === '&apos;' ? "'" : '"'));
        return token === ' ' ? undefined : lines.push(`${isGlued ? GLUE : ''}${token}\n`) - 1;
      });
    }
    let sentences = '';
    let isOpen = false;
    for (const number of stream.read(text)) {
      if (number === SENTENCE_END) sentences += isOpen ? '</s>\n' : '';
      else sentences += isOpen ? lines[number]! : `<s>\n${lines[number]!.replace(GLUE, '')}`;
      isOpen = number !== SENTENCE_END;
    }
    return sentences;
  }

  return (blocks) =>
    blocks
      .map(({ type, text }) => {
        const sentences = sentencesOf(text);
        return (
          sentences &&
          `<p${/^(?:heading|list_item|quote|caption|code|table)$/.test(type) ? ` type="${type}"` : ''}>\n${sentences}</p>\n`
        );
      })
      .join('');
}

/** The names of attributes are in lower-case ASCII, which is what the Corpus Workbench takes. */
export function docTag(metadata: JsonRecord): string {
  const taken = new Set<string>();
  const attributes = Object.entries(metadata).map(([field, value]) => {
    let name = field
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .replace(/[^a-z\d]/g, '_')
      .replace(/^(?![a-z])|^(?=xml)/, 'f_');
    while (taken.has(name)) name += '_';
    taken.add(name);
    return ` ${name}="${xmlText(metadataText(value).replace(/\s+/g, ' '))}"`;
  });
  return `<doc${attributes.join('')}>\n`;
}
