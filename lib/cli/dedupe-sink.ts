import type { DedupeSink } from '../stages/dedupe/index.ts';
import { firstLines, recordsOf, type Marking } from '../stages/dedupe/output.ts';
import type { Output } from './output.ts';

/** Writes lines as they came, unless an option or a loop calls for records. */
export function dedupeSink(output: Output, marking: Marking, isFormatGiven: boolean): DedupeSink {
  const { by, mark, showKey, isInLoop } = marking;
  const asRecords = isFormatGiven || mark || showKey || isInLoop;
  output.asked.mainField = showKey ? 'key' : (by[0] ?? 'line');
  let lastHeader: string | undefined;
  return {
    async write(batch) {
      if (asRecords) return output.write(recordsOf(batch, marking));
      const lines = firstLines(batch);
      if (lines.length === 0) return;
      const header = batch.table?.header;
      if (header !== undefined && header.trim() !== lastHeader?.trim())
        await output.writeTable(header, { ...output.asked, format: header.includes('\t') ? 'tsv' : 'csv' });
      lastHeader = header;
      await output.writeText(lines);
    },
    async flush() {
      await output.flush();
      // A table is held back until its columns are known.
      return output.encoding.format === output.asked.format;
    },
    close: () => output.close(),
  };
}
