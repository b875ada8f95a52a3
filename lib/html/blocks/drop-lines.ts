/** Takes lines out of a document's `text`, and the same out of its `markdown` and `blocks`. */
import type { JsonRecord } from '../../records/types.ts';
import type { Block } from './blocks.ts';

/** A paragraph is a line. The rows of a table, which have tabs, are one paragraph, so that none loses its header. */
export function paragraphsOf(text: string): string[] {
  const paragraphs: string[] = [];
  let wasRow = false;
  for (const line of text.split('\n')) {
    const isRow = line.includes('\t');
    if (isRow && wasRow) paragraphs[paragraphs.length - 1] += `\n${line}`;
    else paragraphs.push(line);
    wasRow = isRow;
  }
  return paragraphs;
}

/** `isDropped` has an answer for each of `paragraphsOf(record[field])`. */
export function withoutParagraphs<Input extends JsonRecord>(
  record: Input,
  isDropped: boolean[],
  field = 'text',
): Input {
  const paragraphs = paragraphsOf(record[field] as string);
  const changed: JsonRecord = {
    ...record,
    [field]: paragraphs.filter((_, index) => !isDropped[index]).join('\n'),
  };
  const { markdown, blocks } = field === 'text' ? record : ({} as JsonRecord);
  if (typeof markdown === 'string')
    changed.markdown = keptMarkdown(markdown, lineTest(paragraphs, isDropped));
  if (Array.isArray(blocks)) {
    const isKept = lineTest(paragraphs, isDropped);
    changed.blocks = (blocks as Block[]).flatMap((block) =>
      typeof block?.text === 'string' ? keptBlock(block, isKept) : block,
    );
  }
  return changed as Input;
}

const LIST_NUMBER_OR_LINK = /^ *\d+\. |^\[\^\w+\]: |(?<!\\)\]\((?:\\.|[^\\)\s]){0,4096}\)/g;

type LineTest = (line: string) => boolean;

/** Knows a line in any form by its letters and digits. Lines that are alike are answered in their order. */
function lineTest(paragraphs: string[], isDropped: boolean[]): LineTest {
  const keyOf = (line: string): string => line.normalize('NFKC').replace(/[^\p{L}\p{N}]+/gu, '');
  const answers = new Map<string, boolean[]>();
  for (let index = paragraphs.length - 1; index >= 0; index--) {
    for (const line of paragraphs[index]!.split('\n'))
      answers.getOrInsert(keyOf(line), []).push(!isDropped[index]);
  }
  answers.delete('');
  return (line) => answers.get(keyOf(line))?.pop() ?? true;
}

function keptBlock(block: Block, isKept: LineTest): Block[] {
  const lines = block.text.split('\n');
  const kept = lines.map(isKept);
  if (block.type === 'table') kept[0] = kept.includes(true);
  const keep = <Line>(all: Line[]): Line[] => all.filter((_, index) => kept[index] ?? true);
  const text = keep(lines).join('\n');
  if (!kept.includes(false)) return [block];
  if (text.trim() === '') return [];
  const { rows, markdown } = block as { rows?: string[][]; markdown?: string | string[][] };
  const inline =
    typeof markdown === 'string'
      ? keep(markdown.split('\n')).join('\n')
      : Array.isArray(markdown) && keep(markdown);
  return [
    {
      ...block,
      text,
      ...(Array.isArray(rows) && { rows: keep(rows) }),
      ...(inline && { markdown: inline }),
    } as Block,
  ];
}

function keptMarkdown(markdown: string, isKept: LineTest): string {
  const lines: string[] = [];
  let fence: { marks: string; at: number } | undefined;
  /** The head of a table and the rule under it, which stay if any row does. */
  let head: string[] = [];
  for (const line of markdown.split('\n')) {
    if (!line.startsWith('|')) head = [];
    if (fence && line === fence.marks) {
      // A block of code that has lost all its lines goes too.
      if (
        lines
          .slice(fence.at + 1)
          .join('')
          .trim() === ''
      )
        lines.length = fence.at;
      else lines.push(line);
      fence = undefined;
    } else if (fence) {
      if (isKept(line)) lines.push(line);
    } else if (line.startsWith('```')) fence = { marks: /^`+/.exec(line)![0], at: lines.push(line) - 1 };
    else if (line === '') {
      if (lines.at(-1)) lines.push(line);
    } else if (line.startsWith('| --- |')) (head.length > 0 ? head : lines).push(line);
    else if (isKept(line.replace(LIST_NUMBER_OR_LINK, ''))) lines.push(...head.splice(0), line);
    else if (line.startsWith('|') && head.length === 0 && !lines.at(-1)) head = [line];
  }
  return lines.join('\n').trimEnd();
}
