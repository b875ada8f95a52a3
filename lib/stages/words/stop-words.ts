/** Reads lists of stop words, in the forms in which they are published. */
import { readInputs, refuseBadInput } from '../../records/read/input.ts';
import { lineBlocks, parseLines } from '../../records/read/lines.ts';
import { asText } from '../../records/read/encoding.ts';

/** Snowball's lists explain each word after a bar. */
const COMMENT = /(?:^|\s)[#|].*/;
/** As `words` writes, in NDJSON and as a table. */
const RECORD = /^\{"word": ?"([^"]*)"/;
const HEADER = /^"?word"?[,;\t]\S+$/i;

/** Pieces of text, all of whose words are stop words. A list that cannot be read is an InputError. */
export async function readStopWords(paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const lists = readInputs(paths, { onBadInput: refuseBadInput }, async function* (input) {
    const batches: string[][] = [];
    for await (const block of lineBlocks(asText(input)))
      batches.push(parseLines(block, refuseBadInput, wordsIn));
    const lines = batches.flat();
    yield HEADER.test(lines[0] ?? '') ? lines.slice(1).map((row) => row.split(/[,;\t]/, 1)[0]!) : lines;
  });
  const pieces: string[][] = [];
  for await (const list of lists) pieces.push(list);
  return pieces.flat();
}

function wordsIn(line: string): string {
  return RECORD.exec(line)?.[1] ?? line.replace(COMMENT, '');
}
