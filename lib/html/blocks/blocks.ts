/** Gives paragraphs their types, and gathers the cells of tables. */
import type { Box } from './box.ts';
import { findFootnotes, withoutBacklinks } from './footnotes.ts';
import { inlineMarkdown } from './inline.ts';
import { findLayoutTables, placeCells } from './table.ts';
import { cellGrid, type CellPlace } from '../tokens/tables.ts';
import type { Paragraph, Tree } from './tree.ts';

interface Text {
  text: string;
  /** The text as Markdown, with its links and emphasis. Only with `withInline`. */
  markdown?: string;
  /** The label by which the Markdown of other blocks refers to this one as a footnote. */
  note?: string;
}

export type Block =
  | ({ type: 'paragraph' | 'quote' | 'caption' } & Text)
  | ({ type: 'heading'; level: number } & Text)
  /** `level` is 1 in an outermost list; `number` is there in a numbered one. */
  | ({ type: 'list_item'; level: number; number?: number } & Text)
  | { type: 'code'; language?: string; text: string }
  /** Its `text` has a line for each row, and a tab between cells. */
  | { type: 'table'; text: string; rows: string[][]; markdown?: string[][] };

/** The heading, list, quotation or cell that a box is in. */
interface Context {
  heading: number;
  item: { level: number; number: number | undefined; hasText: boolean } | undefined;
  list: { level: number; next: number | undefined } | undefined;
  type: 'paragraph' | 'quote' | 'caption';
  cell: Box | undefined;
}

const OUTERMOST: Context = {
  heading: 0,
  item: undefined,
  list: undefined,
  type: 'paragraph',
  cell: undefined,
};

/** `linkBase` is what links are resolved against; without it, blocks have no `markdown`. */
export function toBlocks(tree: Tree, paragraphs: Paragraph[], linkBase?: string): Block[] {
  const contexts = contextsOf(tree.boxes);
  const cellOf = (paragraph: Paragraph): Box | undefined => contexts[paragraph.box.index]!.cell;
  const layoutTables = findLayoutTables(paragraphs, cellOf);
  let places: Map<Box, CellPlace> | undefined;
  const dataTableOf = (paragraph: Paragraph): Box | undefined => {
    const table = cellOf(paragraph)?.table;
    return table && !layoutTables.has(table) ? table : undefined;
  };
  const footnotes =
    linkBase === undefined
      ? undefined
      : findFootnotes(tree.boxes, paragraphs, (one) => !one.box.pre && !dataTableOf(one));
  const toMarkdown = footnotes && inlineMarkdown(tree.boxes, linkBase!, footnotes);

  const blocks: Block[] = [];
  for (let at = 0; at < paragraphs.length; at++) {
    const paragraph = paragraphs[at]!;
    const table = dataTableOf(paragraph);
    if (table) {
      const first = at;
      while (at + 1 < paragraphs.length && dataTableOf(paragraphs[at + 1]!) === table) at++;
      const content = paragraphs.slice(first, at + 1);
      places ??= placeCells(tree.boxes);
      blocks.push(
        tableBlock(
          content,
          content.map((part) => places!.get(cellOf(part)!)!),
          toMarkdown,
        ),
      );
    } else if (paragraph.box.pre) blocks.push(codeBlock(paragraph));
    else if (isCodeLine(paragraph)) {
      const lines = [paragraph.text];
      const { parent } = paragraph.box;
      while (paragraphs[at + 1]?.box.parent === parent) lines.push(paragraphs[++at]!.text);
      blocks.push({ type: 'code', text: lines.join('\n') });
    } else {
      const block = textBlock(paragraph.text, contexts[paragraph.box.index]!);
      const note = footnotes?.notes.get(paragraph);
      if (toMarkdown) block.markdown = toMarkdown(note ? withoutBacklinks(paragraph) : paragraph);
      if (note) block.note = note;
      blocks.push(block);
    }
  }
  return blocks;
}

function tableBlock(
  parts: Paragraph[],
  places: CellPlace[],
  toMarkdown?: (part: Paragraph) => string,
): Block {
  const cellsBy = (write: (part: Paragraph) => string): [CellPlace, string][] =>
    parts.map((part, at) => [places[at]!, write(part)]);
  const cells = cellsBy(({ text }) => text);
  const rows = cellGrid(cells);
  // The text has each cell once, so that a span's words are not counted again for every row.
  const hasSpans = places.some((place) => place.rows * place.columns > 1);
  const lines = (hasSpans ? cellGrid(cells, { fillsSpans: false }) : rows).map((row) =>
    row.join('\t').trimEnd(),
  );
  const table: Block = { type: 'table', text: lines.join('\n'), rows };
  if (toMarkdown) table.markdown = cellGrid(cellsBy(toMarkdown));
  return table;
}

function textBlock(text: string, { heading, item, type }: Context): Block & Text {
  if (heading) return { type: 'heading', level: heading, text };
  if (!item || item.hasText) return { type, text };
  item.hasText = true;
  const { level, number } = item;
  return number === undefined
    ? { type: 'list_item', level, text }
    : { type: 'list_item', level, number, text };
}

/** Doxygen writes a listing as a `div` for each line. */
const isCodeLine = ({ box }: Paragraph): boolean =>
  box.classes === 'line' && box.parent.classes === 'fragment';

function codeBlock({ box, runs, text }: Paragraph): Block {
  for (const { classes } of [runs[0]!.box, runs[0]!.box.parent, box, box.parent, box.parent.parent]) {
    const language = /(?:^|\s)(?:(?:language|lang|highlight)-|sourceCode )([\w+#]+)(?:\s|$)/.exec(
      classes.slice(0, 200),
    )?.[1];
    if (language) return { type: 'code', language, text };
  }
  return { type: 'code', text };
}

function contextsOf(boxes: Box[]): Context[] {
  const contexts = new Array<Context>(boxes.length).fill(OUTERMOST);
  for (let at = 1; at < boxes.length; at++) {
    const box = boxes[at]!;
    const outer = contexts[box.parent.index]!;
    contexts[at] = box.tag.isBlock || box.tag.isCell ? contextIn(box, outer) : outer;
  }
  return contexts;
}

function contextIn(box: Box, outer: Context): Context {
  const { name, isCell, headingLevel } = box.tag;
  let { heading, item, list, type, cell } = outer;
  if (isCell) cell = box;
  else if (headingLevel) heading = headingLevel;
  else if (name === 'ul' || name === 'ol') {
    const start = box.numbers?.start ?? 1;
    const next = name === 'ul' ? undefined : start >= 0 && start < 1e8 ? start : 1;
    list = { level: (list?.level ?? 0) + 1, next };
  } else if (name === 'li') {
    const number = list?.next === undefined ? undefined : list.next++;
    item = { level: list?.level ?? 1, number, hasText: false };
  } else if (name === 'blockquote') {
    item = undefined;
    type = 'quote';
  } else if (name === 'caption' || name === 'figcaption') type = 'caption';
  else if (name === 'table') cell = undefined;
  else return outer;
  return { heading, item, list, type, cell };
}
