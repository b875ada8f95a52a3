/** Reads files that are on disk anew, and verifies them. It makes no request, and no folder. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import type { Batches } from '../fetch/by-host.ts';
import { settleFile, type FileOptions, type FileRecord } from './index.ts';
import { Folder } from './folder.ts';
import { WORK_FOLDER } from './names.ts';
import { expectedTypes } from './verify.ts';
import { wantedBy } from './wanted.ts';

export interface CheckOptions extends Pick<FileOptions, 'dir' | 'expect'> {
  signal?: AbortSignal;
  /** Called for each file that is wrong, or is missing although its record is no failure. */
  onBadFile?: () => void;
}

/** One record for each input, in input order. Without `dir`, a record's `path` says where its file is. */
export async function* checkFiles(
  batches: Batches<JsonRecord>,
  { dir, expect = [], signal, onBadFile }: CheckOptions = {},
): AsyncGenerator<FileRecord[], void> {
  const types = await expectedTypes(expect);
  let folder: Folder | undefined;

  async function check(record: JsonRecord): Promise<FileRecord> {
    const path = typeof record.path === 'string' && record.path !== '' ? record.path : undefined;
    const found = path !== undefined && dir === undefined ? locate(path) : undefined;
    const root = found?.root ?? dir ?? '.';
    if (folder?.dir !== root) {
      folder?.ledger.close();
      folder = await Folder.openExisting(root, signal);
    }
    const file = wantedBy(found ? { ...record, dest: found.place } : record);
    // A name that a download made up depends on its `--expect`.
    if (path !== undefined && (file.dest ?? '/').endsWith('/'))
      file.dest = (file.dest ?? '') + basename(path);
    const checked = await settleFile(
      { ...file, record: { ...(record as FileRecord), path: undefined } },
      folder,
      types,
      (target) => folder!.examine(target),
    );
    if (!isFailure(checked)) return found ? { ...checked, path } : checked;
    // The download's own failure says why there is no file.
    if (checked.error.code === 'missing_file' && isFailure(record)) return record;
    if (file.url !== '' || file.dest !== undefined) onBadFile?.();
    // A failure has no `path`, and a file that was named has no `url`.
    return path !== undefined && !record.url ? { ...checked, dest: path } : checked;
  }

  try {
    for await (const records of batches) for (const record of records) yield [await check(record)];
  } finally {
    folder?.ledger.close();
  }
}

/** The folder of downloads that a file is in, or else its own folder. */
function locate(path: string): { root: string; place: string } {
  if (!existsSync(dirname(path))) return { root: '/', place: resolve(path) };
  const own = realpathSync(dirname(path));
  let root = own;
  while (!existsSync(join(root, WORK_FOLDER)) && root !== dirname(root)) root = dirname(root);
  if (!existsSync(join(root, WORK_FOLDER))) root = own;
  return { root, place: relative(root, join(own, basename(path))) };
}
