/** Makes of a function over pages a task for any thread: unparsed pages in, encoded lines out. */
import type { Page } from '../page/page.ts';
import { createEncoder, type Encoding } from '../records/write/encode.ts';
import { isFailure, type JsonRecord } from '../records/types.ts';
import type { Task } from '../threads/pool.ts';
import { pagesOf, type PageBatch } from '../page/read.ts';

export interface PageTaskResult {
  lines: Uint8Array;
  badInputs: string[];
  /** The codes of the failures that arose here, not of those passed on. */
  failures: string[];
  /** Whatever the function noted, for the command to sum up at its end. */
  notes: Set<string>;
}

export type PageTask = Task<PageBatch, PageTaskResult>;
/** Gives the records to write, or the fields to add to the page's own. */
export type PageFunction = (page: Page, notes: Set<string>) => Promise<JsonRecord[] | { added: JsonRecord }>;

export async function createPageTask(encoding: Encoding, transform: PageFunction): Promise<PageTask> {
  const { encode } = await createEncoder(encoding);
  const isVerbatim = encoding.format === 'ndjson' && !encoding.fields;
  return async (batch) => {
    const badInputs: string[] = [];
    const failures: string[] = [];
    const notes = new Set<string>();
    const lines: Buffer[] = [];
    for (const page of pagesOf(batch, (message) => badInputs.push(message))) {
      const result = await transform(page, notes);
      if (!Array.isArray(result)) {
        const extended = isVerbatim && extendedLine(page, result.added);
        lines.push(...(extended || [Buffer.from(encode({ ...page.record, ...result.added }))]));
        continue;
      }
      if (!isFailure(page.record)) failures.push(...result.filter(isFailure).map(({ error }) => error.code));
      lines.push(Buffer.from(result.map(encode).join('')));
    }
    return { lines: Buffer.concat(lines), badInputs, failures, notes };
  };
}

/** The line that a page came from with more fields at its end, which saves encoding its body again. */
function extendedLine({ record, json }: Page, added: JsonRecord): Buffer[] | undefined {
  const isBare = json?.[0] === '{'.charCodeAt(0) && json.at(-1) === '}'.charCodeAt(0);
  if (!isBare || Object.keys(added).some((name) => name in record)) return undefined;
  return [json.subarray(0, -1), Buffer.from(`,${JSON.stringify(added).slice(1)}\n`)];
}
