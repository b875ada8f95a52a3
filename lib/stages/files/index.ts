/** Records that name files, to verified files on disk and a record for each. */
import { join } from 'node:path';
import { failure, FailureError } from '../../records/failures.ts';
import { withFields } from '../../records/fields.ts';
import { withoutUserinfo } from '../../http/rules/secrets.ts';
import type { Door, WebFailure } from '../../http/types.ts';
import { isFailure, type JsonRecord, type UrlRecord } from '../../records/types.ts';
import { forEachByHost, type Batches } from '../fetch/by-host.ts';
import { carriedOver, failureRecord } from '../../page/from-response.ts';
import { requestFor } from '../fetch/request.ts';
import { requestKey } from '../../records/request.ts';
import { urlKey } from '../../url/key.ts';
import { download } from './download.ts';
import { Folder, type Target } from './folder.ts';
import type { KnownFile } from './ledger.ts';
import { nameFor } from './names.ts';
import { expectedTypes } from './verify.ts';
import { wantedBy, type Wanted } from './wanted.ts';

export interface FileOptions {
  /** The current folder unless set. */
  dir?: string;
  /** The types that a file may have, as extensions or media types. */
  expect?: readonly string[];
  /** Ask again for files that failed for good. */
  retryFailed?: boolean;
  /** Told of a file's bytes as they come. */
  onProgress?: (place: string, bytes: number, total?: number) => void;
}

export interface FileRecord extends UrlRecord {
  /** `dir` and the file's place in it. A failure has none. */
  path?: string;
  /** Whether this run downloaded it. */
  downloaded?: boolean;
}

type Outcome = (KnownFile & { isNew?: boolean }) | WebFailure;

/** Other options can cure these failures. */
const NOT_REMEMBERED = new Set(['too_large', 'bad_certificate']);

/** One record for each input, as they come. */
export async function* downloadFiles(
  batches: Batches<JsonRecord>,
  door: Door,
  options: FileOptions = {},
): AsyncGenerator<FileRecord[], void> {
  const types = await expectedTypes(options.expect ?? []);
  const folder = await Folder.open(options.dir ?? '.', door.signal);
  const { failures } = folder.ledger;

  async function obtain({ record, url }: Wanted, target: Target): Promise<Outcome> {
    const present = await folder.examine(target);
    if (!('error' in present)) return present;
    const asked = JSON.stringify(target);
    const remembered = options.retryFailed ? undefined : failures.get(asked);
    if (remembered) {
      const message = `${remembered.error.message} (remembered; --retry-failed asks again)`;
      return { ...remembered, error: { ...remembered.error, message } };
    }
    const request = requestFor(
      { ...record, url, revisit: undefined, request: url === record.url ? record.request : undefined },
      door,
    );
    const outcome = await download(request, target, folder, door, (bytes, total) =>
      options.onProgress?.(target.place, bytes, total),
    );
    if ('error' in outcome && outcome.error.kind === 'permanent' && !NOT_REMEMBERED.has(outcome.error.code)) {
      failures.set(asked, outcome);
    } else if (options.retryFailed) failures.delete(asked);
    return 'error' in outcome ? outcome : { ...outcome, isNew: true };
  }

  async function* wanted(): AsyncGenerator<Wanted[]> {
    for await (const records of batches) yield records.map(wantedBy);
  }
  try {
    yield* forEachByHost(wanted(), door, (file) =>
      settleFile(
        file.url === '' ? { ...file, dest: undefined } : file,
        folder,
        types,
        async (target) =>
          folder.alreadyVerified(target) ?? folder.exclusively(target.place, () => obtain(file, target)),
      ),
    );
  } finally {
    folder.ledger.close();
  }
}

/** Finds a file's target, and makes a record of what `work` does with it. */
export async function settleFile(
  { record, url, dest = '', size, digests }: Wanted,
  folder: Folder,
  types: string[],
  work: (target: Target) => Promise<Outcome>,
): Promise<FileRecord> {
  const extension = types.length === 1 && types[0] !== 'any' ? types[0] : undefined;
  // An earlier run's account of the file is dropped, and a user's values under the same names are moved aside.
  const { path, downloaded, content_type, ...rest } = record;
  const input =
    typeof downloaded === 'boolean' ? rest : withFields(record, { path: undefined, downloaded: undefined });
  if (typeof input.pdf_url === 'string') input.pdf_url = withoutUserinfo(input.pdf_url);
  try {
    if (url === '' && dest === '') {
      // An earlier stage's failure says why there is no file.
      if (isFailure(input)) return input;
      return failureRecord(input, {
        error: failure('no_file', `it has no ${'pdf_url' in input ? 'pdf_url' : 'url'}`),
      });
    }
    const place = folder.placeOf(
      dest === '' || dest.endsWith('/') ? dest + nameFor(url, extension, requestKey(record)) : dest,
    );
    const outcome = await work({
      place,
      source: urlKey(url) + requestKey(record),
      expected: { types, size, digests },
    });
    if ('error' in outcome) return failureRecord(input, outcome);
    const { facts, origin, isNew = false } = outcome;
    const found = { size: facts.size, sha256: facts.digests.sha256, content_type: facts.mediaType };
    return { ...carriedOver(input), path: join(folder.dir, place), ...found, ...origin, downloaded: isNew };
  } catch (error) {
    if (error instanceof FailureError) return failureRecord(input, { error: error.failure });
    throw error;
  }
}
