/**
 * Joins the lines of paragraphs. Whether a hyphen at a line's end belongs to the word is learnt from the document: from
 * how it spells that word elsewhere, or else from how it spells words that are broken in a like way.
 */
import { UNSPACED } from './paragraphs.ts';

const WORD = /[\p{L}\p{M}]+/gu;
const HEAD = /(?<![\p{L}\p{M}])([\p{L}\p{M}]+)[-‐]$/u;
const TAIL = /^[\p{L}\p{M}]+/u;
/** As in "pre- and post-war". */
const CONJUNCTION = /^(?:and|or|und|oder|bzw|sowie|och|eller|og)[ .]/;

interface Break {
  head: string;
  tail: string;
  /** Both halves are words; it is in a longer compound, a path or an address; or neither. */
  kind: 'words' | 'compound' | 'syllables';
}

export function joinLines(paragraphs: string[][]): string[] {
  const counts = countSpellings(paragraphs);
  const count = (word: string): number => counts.get(word.toLowerCase()) ?? 0;
  /** Positive if the document has the word with a hyphen more often than without. */
  const evidence = ({ head, tail }: Break): number => count(`${head}-${tail}`) - count(head + tail);

  function breakOf(line: string, next: string): Break | undefined {
    const [end, tail] = [line.slice(-80), TAIL.exec(next)?.[0]];
    const match = HEAD.exec(end);
    if (!match || tail === undefined) return undefined;
    const head = match[1]!;
    const areWords = head.length > 1 && tail.length > 2 && count(head) > 0 && count(tail) > 0;
    const isCompound = /[-/]/.test(end[match.index - 1] ?? '') || next[tail.length] === '-';
    return { head, tail, kind: !areWords ? 'syllables' : isCompound ? 'compound' : 'words' };
  }

  const breaks = paragraphs.map((lines) => lines.slice(1).map((next, at) => breakOf(lines[at]!, next)));
  /** Positive where hyphens of that kind are mostly real. It starts from what is usual. */
  const leanings = { words: 0.5, compound: 1.5, syllables: -2.5 };
  for (const each of breaks.flat())
    if (each && !changesCase(each)) leanings[each.kind] += Math.sign(evidence(each));

  function joint(line: string, next: string, broken: Break | undefined): string {
    if (line.endsWith('\u00ad')) return line.slice(0, -1);
    if (broken) {
      if (CONJUNCTION.test(next) && count(broken.head + broken.tail) === 0) return `${line} `;
      const isReal = broken.head.length === 1 || changesCase(broken) || leanings[broken.kind] > 0;
      return (evidence(broken) || (isReal ? 1 : -1)) > 0 ? line : line.slice(0, -1);
    }
    const isTight =
      /\S[-‐–—]$/.test(line.slice(-2)) || (UNSPACED.test(line.at(-1)!) && UNSPACED.test(next[0]!));
    return isTight || isInAddress(line, next) ? line : `${line} `;
  }

  return paragraphs.map((lines, number) =>
    lines
      .map((line, at) => (at + 1 < lines.length ? joint(line, lines[at + 1]!, breaks[number]![at]) : line))
      .join('')
      .replaceAll('\u00ad', ''),
  );
}

/** As in "anti-Darwinian" and "DNA-based". */
const changesCase = ({ head, tail }: Break): boolean =>
  /^\p{Lu}/u.test(tail) ? /\p{Ll}/u.test(head + tail) : /\p{Lu}{2}$/u.test(head);

function isInAddress(line: string, next: string): boolean {
  const word = line.slice(line.lastIndexOf(' ') + 1);
  if (/^\W?https?:(?:\/\/)?$/.test(word)) return true;
  // No address ends in these signs, and no word has them inside.
  if (word.includes('://') && (/[=_&#]$/.test(word) || (/[/?]$/.test(word) && /^[\w-]{1,80}[=_]/.test(next))))
    return true;
  return word.includes('/') && /[/._=]$/.test(word) && /^[a-z\d/][\w-]{0,80}[/._]\w/.test(next);
}

/** Counts words, and pairs of them with a hyphen between. The halves of a broken word are not counted. */
function countSpellings(paragraphs: string[][]): Map<string, number> {
  const counts = new Map<string, number>();
  const add = (word: string): unknown => counts.set(word, (counts.get(word) ?? 0) + 1);
  for (const lines of paragraphs) {
    let wasBroken = false;
    for (const printed of lines) {
      const line = printed.toLowerCase().replaceAll('‐', '-');
      let before = '';
      for (const { 0: word, index } of line.matchAll(WORD)) {
        const end = index + word.length;
        const isHalf = (index === 0 && wasBroken) || (end === line.length - 1 && line[end] === '-');
        if (!isHalf) add(word);
        if (!isHalf && before !== '' && line.startsWith(`${before}-`, index - before.length - 1))
          add(`${before}-${word}`);
        before = word;
      }
      wasBroken = line.endsWith('-');
    }
  }
  return counts;
}
