/** What PDF.js finds on a page, as runs of text in coordinates in which every script reads from left to right. */

export interface Run {
  text: string;
  left: number;
  right: number;
  /** The baseline, which grows down the page. */
  y: number;
  size: number;
  font: string;
  isMonospace: boolean;
}

/** The runs of one page that are written in one direction, in the order of the file. */
export interface Sheet {
  page: number;
  top: number;
  bottom: number;
  isMirrored: boolean;
  runs: Run[];
}

export interface TextItem {
  str: string;
  dir: string;
  transform: number[];
  width: number;
  height: number;
  fontName: string;
}

export interface PageText {
  view: number[];
  items: TextItem[];
  styles: Record<string, { fontFamily: string }>;
}

/** The sheet with the most text comes first. The others hold a turned table, a stamp or the labels of a figure. */
export function sheetsOf({ view, items, styles }: PageText, page: number): Sheet[] {
  const printed = items.filter(({ str }) => str.trim() !== '');
  const sheets = [...Map.groupBy(printed, angleOf)].map(([degrees, group]): Sheet => {
    const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
    const down = (x: number, y: number): number => x * sin - y * cos;
    const isMirrored = commonest(group, ({ dir }) => dir, lengthOfItem) === 'rtl';
    const runs = group.map(({ str, dir, transform, width, height, fontName }): Run => {
      const [, , c, d, x, y] = transform as [number, number, number, number, number, number];
      const size = (dir === 'ttb' ? Math.hypot(c, d) : Math.abs(down(c, d))) || 1;
      const length = Math.abs(dir === 'ttb' ? height : width);
      const start = x * cos + y * sin;
      const left = isMirrored ? -start - length : start;
      // PDF.js runs fonts without a name together, so the width of the letters has to agree.
      const isMonospace = styles[fontName]?.fontFamily === 'monospace' && length > 0.49 * size * str.length;
      return { text: str, left, right: left + length, y: down(x, y), size, font: fontName, isMonospace };
    });
    const edges = [down(view[0]!, view[1]!), down(view[2]!, view[3]!)];
    return { page, top: Math.min(...edges), bottom: Math.max(...edges), isMirrored, runs };
  });
  return sheets.sort((a, b) => lengthOf(b.runs) - lengthOf(a.runs));
}

/** To the nearest 10 degrees, since the lines of a scan are seldom level. */
function angleOf({ dir, transform: [a, b] }: TextItem): number {
  const degrees = (Math.atan2(b!, a!) * 180) / Math.PI - (dir === 'ttb' ? 90 : 0);
  return (10 * Math.round(degrees / 10) + 360) % 360;
}

const lengthOfItem = ({ str }: TextItem): number => str.length;

export const lengthOf = (parts: { text: string }[]): number =>
  parts.reduce((sum, { text }) => sum + text.length, 0);

/** The key with the greatest weight among `items`. */
export function commonest<Item, Key>(
  items: Item[],
  keyOf: (item: Item) => Key,
  weightOf: (item: Item) => number = () => 1,
): Key | undefined {
  const weights = new Map<Key, number>();
  let best: Key | undefined;
  for (const item of items) {
    const key = keyOf(item);
    weights.set(key, (weights.get(key) ?? 0) + weightOf(item));
    if (best === undefined || weights.get(key)! > weights.get(best)!) best = key;
  }
  return best;
}

/** What most of the characters of `parts` have. */
export const prevailing = <Part extends { text: string }, Key>(
  parts: Part[],
  keyOf: (part: Part) => Key,
): Key => commonest(parts, keyOf, ({ text }) => text.length)!;

export const isSameSize = (a: number, b: number): boolean => Math.abs(a - b) < 0.07 * Math.max(a, b);

/** Many fonts do not say that they are monospaced. It shows when all their words have the same width for each letter. */
export function markMonospace(runs: Run[]): void {
  const advanceOf = ({ left, right, size, text }: Run): number => (right - left) / size / text.length;
  const hasOneWidth = (font: Run[], sample: RegExp): boolean => {
    const words = font.filter(({ text }) => sample.test(text) && /[a-z]/.test(text));
    const advances = [...new Map(words.map((run) => [run.text, advanceOf(run)])).values()].sort(
      (a, b) => a - b,
    );
    const usual = advances[advances.length >> 1]!;
    const alike = advances.filter((advance) => Math.abs(advance - usual) < 0.004);
    return advances.length >= 4 && alike.length > 0.9 * advances.length;
  };
  for (const font of Map.groupBy(runs, (run) => run.font).values()) {
    // The spaces of a listing are as wide as its letters, and those around a command in a sentence are not.
    if (hasOneWidth(font, /^[!-~]{2,30}$/) || hasOneWidth(font, /^[ -~]{2,30}$/))
      for (const run of font) run.isMonospace = true;
  }
}
