/** The request log. Each row is one write to a file opened for appending, so processes can share it. */
import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  linkSync,
  openSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { InputError, reasonOf } from '../../base/errors.ts';
import { createEncoder } from '../../records/write/encode.ts';
import type { LogRow } from '../types.ts';

const COLUMNS: (keyof LogRow)[] = [
  'time',
  'url',
  'method',
  'host',
  'purpose',
  'status',
  'kind',
  'code',
  'bytes',
  'latency_ms',
  'cache',
  'user_agent',
];

export interface Log {
  write(row: LogRow): void;
  close(): void;
}

export async function openLog(path: string): Promise<Log> {
  const format = /\.csv$/i.test(path) ? 'csv' : 'ndjson';
  const { header, encode } = await createEncoder({ format, mainField: 'url', fields: COLUMNS });
  function explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw new InputError(`cannot write the log ${JSON.stringify(path)}: ${reasonOf(error)}`);
    }
  }
  if (header && !existsSync(path)) createWith(path, header);
  const file = explained(() => openSync(path, 'a'));
  const append = (text: string): void => explained(() => appendFileSync(file, text));
  if (header && fstatSync(file).size === 0) append(header);
  return { write: (row) => append(encode({ ...row })), close: () => closeSync(file) };
}

/** The file appears with its header in it, so that processes which start together write one between them. */
function createWith(path: string, header: string): void {
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, header, { flag: 'wx' });
    try {
      linkSync(temporary, path);
    } finally {
      rmSync(temporary);
    }
  } catch {
    // Another process was first, or the file system has no links, or opening the log will tell what is wrong.
  }
}
