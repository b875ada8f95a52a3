/** What the standard's rules do with an element that is opened and closed as it should be. */
import { html } from 'parse5';

/** From `BLOCK` on, each closes an open paragraph. */
export const [OTHER, ROWS, ROW, CELL, INLINE, VOID, FORMATTING, LINK, BLOCK, PARAGRAPH, HEADING, LIST, ITEM] =
  [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];

/** An element that the standard does not name is `INLINE`. */
const ROLES = new Map<string, number>(Object.values(html.TAG_NAMES).map((name) => [name, OTHER]));
for (const [role, names] of [
  [ROWS, 'tbody tfoot thead'],
  [ROW, 'tr'],
  [CELL, 'td th'],
  [INLINE, 'label span sub sup var'],
  [VOID, 'area br img input link meta source wbr'],
  [FORMATTING, 'b big code em font i s small strike strong tt u'],
  [LINK, 'a'],
  [
    BLOCK,
    'address article aside blockquote center details div figcaption figure footer header main nav section',
  ],
  [PARAGRAPH, 'p'],
  [HEADING, 'h1 h2 h3 h4 h5 h6'],
  [LIST, 'dl ol ul'],
  [ITEM, 'dd dt li'],
] as const) {
  for (const name of names.split(' ')) ROLES.set(name, role);
}
export const roleOf = (name: string): number => ROLES.get(name) ?? INLINE;
export const isFormatting = (role: number): boolean => role === LINK || role === FORMATTING;
/** Rows hold only cells and white space, and their groups only rows. Anything else would be moved out of the table. */
export const isGrid = (role: number): boolean => role === ROWS || role === ROW;
