/** Makes of a function over pages a task for any thread: unparsed pages in, encoded lines out. */
import { Page } from '../html/page.ts';
import { createEncoder, type Encoding } from '../records/encode.ts';
import { isFailure, type JsonRecord } from '../records/types.ts';
import type { Task } from '../threads/pool.ts';
import { pagesOf, type PageBatch } from './read-pages.ts';

export interface PageTaskResult {
  lines: Uint8Array;
  badInputs: string[];
  /** The codes of the failures that arose here, not of those passed on. */
  failures: string[];
  /** Whatever the function noted, for the command to sum up at its end. */
  notes: Set<string>;
}

export type PageTask = Task<PageBatch, PageTaskResult>;
export type PageFunction = (page: Page, notes: Set<string>) => Promise<JsonRecord[]>;

export async function createPageTask(encoding: Encoding, transform: PageFunction): Promise<PageTask> {
  const { encode } = await createEncoder(encoding);
  return async (batch) => {
    const badInputs: string[] = [];
    const failures: string[] = [];
    const notes = new Set<string>();
    const lines: Buffer[] = [];
    for (const page of pagesOf(batch, (message) => badInputs.push(message))) {
      const records = await transform(new Page(page), notes);
      if (!isFailure(page)) failures.push(...records.filter(isFailure).map(({ error }) => error.code));
      lines.push(Buffer.from(records.map(encode).join('')));
    }
    return { lines: Buffer.concat(lines), badInputs, failures, notes };
  };
}
