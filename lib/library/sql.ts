import { UsageError } from '../base/errors.ts';
import { gathered } from '../base/gather.ts';
import { SqlLoader, type SqlOptions as SqlSettings } from '../stages/sql/index.ts';
import { bytesOf } from '../stages/sql/row.ts';
import { batchesOf, call, type CallOptions, type Stream } from './calls.ts';

export interface SqlOptions extends Omit<SqlSettings, 'isInLoop'>, CallOptions {}

/** Resolves when every record is committed. */
export async function toSql(
  records: Stream<object>,
  database: string,
  options: SqlOptions = {},
): Promise<void> {
  await call(records, options, async function* ({ signal, warn, isInStep }) {
    if (isInStep && options.prune)
      throw new UsageError('prune needs the whole input, which a crawl that resumes does not give');
    const loader = await SqlLoader.open(database, options);
    const rows = batchesOf(records, 'url', (record) => loader.rowFor(record));
    try {
      for await (const batch of isInStep ? rows : gathered(rows, (row) => (row ? bytesOf(row) : 0))) {
        signal.throwIfAborted();
        await loader.store(batch);
      }
      signal.throwIfAborted();
      if (options.prune) await loader.prune(signal);
    } finally {
      await loader.close();
    }
    loader.warnings().forEach(warn);
    yield [];
  }).next();
}
