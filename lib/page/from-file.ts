/** Gives a record of `fetch-files` the body that it left on disk. */
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { InputError, quote, reasonOf } from '../base/errors.ts';
import { Page } from './page.ts';
import { failure } from '../records/failures.ts';
import { withFields } from '../records/fields.ts';
import { MAX_DOCUMENT_BYTES } from './from-warc.ts';
import { pageRecord } from './from-response.ts';

/** Records come from outside, so only a file inside `folder` is read. Any other makes the page a failure. */
export function withStoredBody(page: Page, folder: string | undefined): Page {
  const { record } = page;
  if (typeof record.path !== 'string' || record.text !== undefined) return page;
  try {
    const headers = { 'content-type': typeof record.content_type === 'string' ? record.content_type : '' };
    const read = pageRecord({
      input: { url: record.url },
      response: { body: readInside(folder, record.path), headers },
    });
    return new Page({ ...record, ...read, ...record, content_type: read.content_type });
  } catch (error) {
    const message = `cannot read ${quote(record.path, 200)}: ${reasonOf(error)}`;
    return new Page(withFields(record, { error: failure('file_unreadable', message) }));
  }
}

function readInside(folder: string | undefined, path: string): Buffer {
  if (folder === undefined) throw new InputError('name its folder with --files-in');
  const real = realpathSync(path);
  if (!real.startsWith(join(realpathSync(folder), sep))) throw new InputError(`not inside ${quote(folder)}`);
  const stats = statSync(real);
  if (!stats.isFile()) throw new InputError('not a file');
  if (stats.size > MAX_DOCUMENT_BYTES) throw new InputError(`larger than ${MAX_DOCUMENT_BYTES / 1e6} MB`);
  return readFileSync(real);
}
