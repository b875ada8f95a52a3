/** Pairs the marks of notes with the notes that they link to, for Markdown. */
import { headingLevel, type Box } from './box.ts';
import type { Paragraph, Run } from './tree.ts';

export interface Footnotes {
  /** By a mark's link: its note's label, and the first of its runs. */
  marks: Map<Box, { label: string; run: Run }>;
  /** The label of the note that a paragraph is a part of. */
  notes: Map<Paragraph, string>;
}

/** A mark whose note is not among `paragraphs` stays a link. Notes are numbered in the order of their first marks. */
export function findFootnotes(
  boxes: Box[],
  paragraphs: Paragraph[],
  canBeNote: (paragraph: Paragraph) => boolean,
): Footnotes {
  const footnotes: Footnotes = { marks: new Map(), notes: new Map() };
  const marks = paragraphs.flatMap(({ runs }) =>
    runs.filter(({ box, notation }) => notation?.isNoteMark && box.link?.href![0] === '#'),
  );
  if (marks.length === 0) return footnotes;
  const targetOf = ({ box }: Run): string => box.link!.href!.slice(1);
  // The number before a note may be a mark too, which links back. So only a link to a later place counts.
  const firstMarks = new Map(marks.toReversed().map((run) => [targetOf(run), run.box]));
  const idOfNote = new Map<Box, string>();
  for (const box of boxes) {
    if (box.id !== '' && box.index > (firstMarks.get(box.id)?.index ?? Infinity))
      idOfNote.set(box.block, box.id);
  }
  const noteAround: (string | undefined)[] = [];
  for (const box of boxes) noteAround.push(idOfNote.get(box) ?? noteAround[box.parent.index]);
  const byId = Map.groupBy(paragraphs, ({ box }) => noteAround[box.index]);
  for (const [id, parts] of byId)
    if (!parts.every((part) => canBeNote(part) && headingLevel(part.box.tag) === 0)) byId.delete(id);

  const labels = new Map<string, string>();
  for (const run of marks) {
    if (!byId.has(targetOf(run))) continue;
    footnotes.marks.getOrInsert(run.box.link!, {
      label: labels.getOrInsert(targetOf(run), `${labels.size + 1}`),
      run,
    });
  }
  for (const [id, label] of labels) for (const part of byId.get(id)!) footnotes.notes.set(part, label);
  return footnotes;
}

/** A note without the arrows and numbers that lead back to its marks. */
export function withoutBacklinks({ box, runs, text }: Paragraph): Paragraph {
  const isBacklink = ({ box: { link }, text }: Run, at: number): boolean =>
    link?.href![0] === '#' &&
    (/^\s*[↩↑^]/.test(text) || (at === 0 && /^(?:.{0,5}|\[\d+\])$/.test(text.trim())));
  return { box, text, runs: runs.filter((run, at) => !isBacklink(run, at)) };
}
