import { wantedFields, type Encoding } from '../records/encode.ts';
import { createExtractor, type ExtractOptions } from './extract.ts';
import { createPageTask, type PageTask } from './page-task.ts';

export async function extractTask(options: ExtractOptions & { encoding: Encoding }): Promise<PageTask> {
  const extract = await createExtractor({ ...options, fields: wantedFields(options.encoding) });
  return createPageTask(options.encoding, async (page) => [await extract(page)]);
}
