/** The request log. Each row is one write to a file opened for appending, so processes can share it. */
import fs from 'node:fs';
import { InputError, reasonOf } from '../../base/errors.ts';
import { createEncoder } from '../../records/write/encode.ts';
import { hostKey } from '../../url/key.ts';
import type { Hop, Outcome } from '../hop.ts';
import type { DoorOptions } from '../options.ts';
import type { LogRow } from '../types.ts';
import { blankText, secretsIn } from './secrets.ts';

const COLUMNS = 'time url method host purpose status kind code bytes latency_ms cache user_agent'.split(' ');

export interface Log extends Disposable {
  /** Without `sent`, the hop was answered from the cache. */
  write(hop: Hop, outcome: Outcome, sent?: { time: number; received: number }): void;
}

export async function openLog(path: string, userAgent: string, { cache = 'off' }: DoorOptions): Promise<Log> {
  const format = /\.csv$/i.test(path) ? 'csv' : 'ndjson';
  const { header, encode } = await createEncoder({ format, mainField: 'url', fields: COLUMNS });
  function explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw new InputError(`cannot write the log ${JSON.stringify(path)}: ${reasonOf(error)}`);
    }
  }
  if (header && !fs.existsSync(path)) createWith(path, header);
  const file = explained(() => fs.openSync(path, 'a'));
  const append = (text: string): void => explained(() => fs.appendFileSync(file, text));
  if (header && fs.fstatSync(file).size === 0) append(header);
  const write: Log['write'] = ({ url, method, robots, request, via, isRetry }, { response, error }, sent) => {
    const usesCache = cache !== 'off' && !robots && !request.openSink && !request.isStep;
    // A site that has no robots.txt has not failed.
    const failure = robots && error?.code === 'not_found' ? undefined : error;
    const row = {
      time: new Date(sent?.time ?? Date.now()).toISOString(),
      url: blankText(url.href, secretsIn(Object.values(request.credentials ?? {}))),
      method,
      host: hostKey(url),
      purpose: robots ? 'robots' : isRetry ? 'retry' : via.length > 0 ? 'redirect' : 'page',
      status: response?.status,
      kind: failure?.kind,
      code: failure?.code,
      bytes: sent?.received ?? 0,
      latency_ms: sent ? Date.now() - sent.time : 0,
      cache: !usesCache ? undefined : !sent ? 'hit' : response?.status === 304 ? 'revalidated' : 'miss',
      user_agent: userAgent,
    } satisfies LogRow;
    append(encode(row));
  };
  return { write, [Symbol.dispose]: () => fs.closeSync(file) };
}

/** The file appears with its header in it, so that processes which start together write one between them. */
function createWith(path: string, header: string): void {
  const temporary = `${path}.${process.pid}`;
  try {
    fs.writeFileSync(temporary, header, { flag: 'wx' });
    try {
      fs.linkSync(temporary, path);
    } finally {
      fs.rmSync(temporary);
    }
  } catch {
    // Another process was first, or the file system has no links, or opening the log will tell what is wrong.
  }
}
