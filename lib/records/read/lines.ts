/** Splits input into lines, on byte 0x0A alone. */
import { isUtf8 } from 'node:buffer';
import { InputError } from '../../base/errors.ts';
import { collectAfter } from '../../base/garbage.ts';
import type { Input, InputContext } from './input.ts';
import { validUtf8Text } from '../../base/utf8.ts';

const NEWLINE = 0x0a;
/** A page at the default size limit fits, however its JSON is escaped. */
const MAX_LINE_BYTES = 400_000_000;
const LONG_LINE_BYTES = 2000;

/** Whole lines as bytes, shared with nothing else, so that another thread can take them over unparsed. */
export interface LineBlock {
  bytes: Buffer;
  firstLine: number;
  source?: string;
}

export function placeOf(source: string | undefined, line: number): string {
  return source === undefined ? `line ${line}` : `${source}: line ${line}`;
}

/** Each block holds the lines that have arrived, and ends with a line break. */
export async function* lineBlocks({ name, chunks }: Input): AsyncGenerator<LineBlock> {
  let firstLine = 1;
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      const whole = chunk.subarray(0, end);
      const block = { bytes: Buffer.concat([...unfinished, whole]), firstLine, source: name };
      firstLine += countLines(whole);
      unfinished = [];
      unfinishedBytes = 0;
      const { length } = block.bytes;
      yield block;
      void collectAfter(length);
    }
    unfinished.push(chunk.subarray(end));
    unfinishedBytes += chunk.length - end;
    if (unfinishedBytes > MAX_LINE_BYTES) {
      throw new InputError(`${placeOf(name, firstLine)}: longer than ${MAX_LINE_BYTES / 1e6} MB`);
    }
  }
  if (unfinishedBytes > 0) {
    yield { bytes: Buffer.concat([...unfinished, Buffer.of(NEWLINE)]), firstLine, source: name };
  }
}

function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** What stands around a list that was copied from Markdown. */
export const isFence = (line: string): boolean => line[0] === '`' && /^```\w*\s*$/.test(line);

export const NOT_UTF8 = 'not UTF-8 text; save the file as UTF-8';

/**
 * Parses each line, without the spaces around it. Blank lines and `#` comments are passed over, and so is a
 * line for which `parse` throws an InputError, which is reported with its number. `parse` is also told where in
 * the block the line is.
 */
export function parseLines<Item>(
  { bytes, firstLine, source }: LineBlock,
  onBadInput: InputContext['onBadInput'],
  parse: (line: string, start: number, end: number) => Item,
): Item[] {
  const items: Item[] = [];
  const isAllUtf8 = isUtf8(bytes);
  for (let start = 0, number = firstLine; start < bytes.length; number++) {
    const end = bytes.indexOf(NEWLINE, start);
    const isLong = isAllUtf8 && end - start > LONG_LINE_BYTES;
    const line = (
      isLong ? validUtf8Text(bytes.subarray(start, end)) : bytes.toString('utf8', start, end)
    ).trim();
    try {
      if (line !== '' && line[0] !== '#' && !isFence(line)) {
        if (!isAllUtf8 && !isUtf8(bytes.subarray(start, end))) throw new InputError(NOT_UTF8);
        items.push(parse(line, start, end));
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      onBadInput(`${placeOf(source, number)}: ${error.message}`);
    }
    start = end + 1;
  }
  return items;
}
