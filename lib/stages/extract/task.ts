import { wantedFields, type Encoding } from '../../records/write/encode.ts';
import { previewLines } from './spec/preview.ts';
import { createExtractor, rowsOf, type ExtractOptions } from './index.ts';
import { createPageTask, type PageTask } from '../../run/page-task.ts';

export async function extractTask(options: ExtractOptions & { encoding: Encoding }): Promise<PageTask> {
  const extract = await createExtractor({
    ...options,
    fields: options.fields ?? wantedFields(options.encoding),
  });
  const splitsRows = options.each !== undefined && options.isOutsideLoop;
  return createPageTask(options.encoding, async (page, notes) => {
    const record = await extract(page, notes);
    if (options.try) return previewLines(record).map((text) => ({ text }));
    return splitsRows ? rowsOf(record) : [record];
  });
}
