/** What `extract` notes as it goes, and says at the end. */
import { ONLY_REASONS } from './only.ts';

export interface Tally {
  /** Which selectors were tried, and which of them matched. */
  notes: Set<string>;
  /** Of the records `written`, the `documents` in the input, the PDFs partly `undecoded`, and the pages left out for each `skip_reason`. */
  counts: Record<string, number>;
}

/** `unmetOption` is one that was given and needs a page's HTML. */
export function warningsOf({ notes, counts }: Tally, unmetOption?: string): string[] {
  const warnings: string[] = [];
  for (const note of notes) {
    const selector = /^tried (.*)/s.exec(note)?.[1];
    if (selector && !notes.has(`matched ${selector}`))
      warnings.push(`nothing on any page matched ${selector}`);
  }
  const leftOut = ONLY_REASONS.flatMap((reason) =>
    counts[reason] ? `${counts[reason]} by --${reason}` : [],
  );
  if (leftOut.length > 0 && !counts.written) warnings.push(`every page was left out: ${leftOut.join(', ')}`);
  if (counts.undecoded)
    warnings.push(`${counts.undecoded} PDF with text that cannot be decoded; see the field undecoded_pages`);
  if (counts.documents && unmetOption) {
    const subject =
      counts.documents === 1 ? '1 record is a document' : `${counts.documents} records are documents`;
    warnings.push(
      `${subject} already: the HTML is gone, so ${unmetOption} cannot apply; give pages from fetch-polite or a WARC file`,
    );
  }
  return warnings;
}
