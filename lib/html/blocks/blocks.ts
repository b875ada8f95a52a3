/** Gives paragraphs their types, and gathers the cells of tables. */
import { headingLevel, isCell, type Box } from './box.ts';
import { findFootnotes, withoutBacklinks } from './footnotes.ts';
import { inlineMarkdown } from './inline.ts';
import { findLayoutTables, placeCells } from './table.ts';
import { cellGrid, type CellPlace } from '../tokens/tables.ts';
import { paragraphText, type Paragraph, type Tree } from './tree.ts';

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
  heading?: number;
  item?: { level: number; number?: number; hasText: boolean };
  list?: { level: number; next?: number };
  type?: 'quote' | 'caption';
  cell?: Box;
}

/** `linkBase` is what links are resolved against; without it, blocks have no `markdown`. */
export function toBlocks(tree: Tree, paragraphs: Paragraph[], linkBase?: string): Block[] {
  const contexts = contextsOf(tree.boxes);
  const cellOf = (paragraph: Paragraph): Box | undefined => contexts[paragraph.box.index]!.cell;
  const layoutTables = findLayoutTables(paragraphs, cellOf);
  const places = placeCells(tree.boxes);
  const dataTableOf = (paragraph: Paragraph | undefined): Box | undefined => {
    const table = paragraph && cellOf(paragraph)?.table;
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
      while (dataTableOf(paragraphs[at + 1]) === table) at++;
      const content = paragraphs.slice(first, at + 1);
      const cellsBy = (write: (paragraph: Paragraph) => string): [CellPlace, string][] =>
        content.map((part) => [places.get(cellOf(part)!)!, write(part)]);
      const cells = cellsBy(paragraphText);
      // The text has each cell once, so that a span's words are not counted again for every row.
      const text = cellGrid(cells, { fillsSpans: false })
        .map((row) => row.join('\t').trimEnd())
        .join('\n');
      blocks.push({
        type: 'table',
        text,
        rows: cellGrid(cells),
        ...(toMarkdown && { markdown: cellGrid(cellsBy(toMarkdown)) }),
      });
    } else if (paragraph.box.pre) blocks.push(codeBlock(paragraph));
    else {
      const text: Text = { text: paragraphText(paragraph) };
      const note = footnotes?.notes.get(paragraph);
      if (toMarkdown) text.markdown = toMarkdown(note ? withoutBacklinks(paragraph) : paragraph);
      if (note) text.note = note;
      blocks.push(textBlock(text, contexts[paragraph.box.index]!));
    }
  }
  return blocks;
}

function textBlock(text: Text, { heading, item, type }: Context): Block {
  if (heading) return { type: 'heading', level: heading, ...text };
  if (!item || item.hasText) return { type: type ?? 'paragraph', ...text };
  item.hasText = true;
  const { level, number } = item;
  return { type: 'list_item', level, ...(number !== undefined && { number }), ...text };
}

function codeBlock(paragraph: Paragraph): Block {
  const { box, runs } = paragraph;
  const named = [runs[0]!.box, runs[0]!.box.parent, box, box.parent, box.parent.parent];
  const classes = named.map((around) => around.classes.slice(0, 200)).join(' ');
  const language = /(?:^|\s)(?:language|lang|highlight)-([\w+#]+)(?:\s|$)/.exec(classes)?.[1];
  return { type: 'code', ...(language && { language }), text: paragraphText(paragraph) };
}

function contextsOf(boxes: Box[]): Context[] {
  const contexts: Context[] = [];
  for (const box of boxes) contexts.push(contextIn(box, contexts[box.parent.index] ?? {}));
  return contexts;
}

function contextIn(box: Box, outer: Context): Context {
  const { tag } = box;
  if (isCell(tag)) return { ...outer, cell: box };
  if (!tag.isBlock) return outer;
  const { list } = outer;
  switch (tag.name) {
    case 'ul':
    case 'ol': {
      const start = box.numbers?.start ?? NaN;
      const next = tag.name === 'ul' ? undefined : start >= 0 && start < 1e8 ? start : 1;
      return { ...outer, list: { level: (list?.level ?? 0) + 1, next } };
    }
    case 'li': {
      const number = list?.next === undefined ? undefined : list.next++;
      return { ...outer, item: { level: list?.level ?? 1, number, hasText: false } };
    }
    case 'blockquote':
      return { ...outer, item: undefined, type: 'quote' };
    case 'caption':
    case 'figcaption':
      return { ...outer, type: 'caption' };
    case 'table':
      return { ...outer, cell: undefined };
    default:
      return headingLevel(tag) ? { ...outer, heading: headingLevel(tag) } : outer;
  }
}
