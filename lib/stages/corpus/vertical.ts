/** A document with a token on each line, as Sketch Engine and the Corpus Workbench read it. */
import { withRoom } from '../../base/typed-arrays.ts';
import type { Block } from '../../html/blocks/blocks.ts';
import type { JsonRecord } from '../../records/types.ts';
import { StringTable } from '../../text/string-table.ts';
import { SENTENCE_END, TokenStream } from '../../text/token-stream.ts';
import type { TokenStyle } from '../../text/tokens.ts';
import { metadataText } from './document.ts';
import { xmlText } from './xml.ts';

/** After this many tokens have been learnt they are forgotten, so that memory stays flat. */
const MAX_KNOWN = 1 << 18;
const NEWLINE = 0x0a;

/** Gives what stands between a document's tags. */
export function verticalWriter(style: TokenStyle): (blocks: Block[]) => string {
  let lines = new Lines(style);
  return (blocks) => {
    if (lines.known > MAX_KNOWN) lines = new Lines(style);
    return lines.of(blocks);
  };
}

/** The lines are kept and joined as units. As strings they would be millions, and each would hold on to its document. */
class Lines {
  private readonly table = new StringTable();
  /** A token's number is twice its line's entry, plus one if it is glued to the token before. */
  private readonly stream: TokenStream;
  private units = new Uint16Array(1 << 16);
  private length = 0;

  constructor(style: TokenStyle) {
    this.stream = new TokenStream(style, ({ text, isGlued }) => {
      const token = /^[\p{L}\p{N}]+$/u.test(text)
        ? text
        : xmlText(text).replace(/&apos;|&quot;/g, (name) => (name === '&apos;' ? "'" : '"'));
      return token === ' ' ? undefined : 2 * this.table.entryOf(token) + Number(isGlued);
    });
  }

  get known(): number {
    return this.table.size;
  }

  of(blocks: Block[]): string {
    this.length = 0;
    for (const block of blocks) this.addParagraph(block);
    return Buffer.from(this.units.buffer, 0, 2 * this.length).toString('utf16le');
  }

  private addParagraph({ type, text }: Block): void {
    const numbers = this.stream.read(text);
    if (numbers.every((number) => number === SENTENCE_END)) return;
    this.addTag(/^(?:heading|list_item|quote|caption|code|table)$/.test(type) ? `<p type="${type}">` : '<p>');
    let isOpen = false;
    for (const number of numbers) {
      if (number !== SENTENCE_END) {
        if (!isOpen) this.addTag('<s>');
        else if (number & 1) this.addTag('<g/>');
        this.addToken(number >> 1);
      } else if (isOpen) this.addTag('</s>');
      isOpen = number !== SENTENCE_END;
    }
    this.addTag('</p>');
  }

  private addTag(tag: string): void {
    const units = (this.units = withRoom(this.units, this.length + tag.length + 1));
    for (let at = 0; at < tag.length; at++) units[this.length++] = tag.charCodeAt(at);
    units[this.length++] = NEWLINE;
  }

  private addToken(entry: number): void {
    const { units: known, ends } = this.table;
    const [start, end] = [ends[entry]!, ends[entry + 1]!];
    const units = (this.units = withRoom(this.units, this.length + end - start + 1));
    for (let at = start; at < end; at++) units[this.length++] = known[at]!;
    units[this.length++] = NEWLINE;
  }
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
