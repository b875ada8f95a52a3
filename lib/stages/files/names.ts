/** Where in the folder a file goes. */
import { createHash } from 'node:crypto';
import { lstatSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { quote, reasonOf } from '../../base/errors.ts';
import { FailureError } from '../../records/failures.ts';
import { urlKey } from '../../url/key.ts';

/** Holds the ledger, and files that are not yet whole. */
export const WORK_FOLDER = '.fetch-files';
/** With the rest of the name, this is under the limit of every file system in use. */
const MAX_STEM_BYTES = 100;
/** Leaves room for the ending of a backup within the usual 255. */
const MAX_NAME_BYTES = 248;
/** These name the program that sends a file, not the file. */
const SCRIPT = /^(?:php\d?|aspx?|ashx|jsp|cgi|cfm|do|action)$/;

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

export function extensionOf(name: string): string {
  return /\.((?:tar\.)?(?:[a-z][a-z\d]{0,7}|7z|3gp))$/i.exec(name)?.[1]!.toLowerCase() ?? '';
}

/** The last segment made safe, with a hash of the URL: a name depends on nothing that was fetched before. */
export function nameFor(url: string, expectedType?: string, requestKey = ''): string {
  const parsed = URL.parse(url);
  const segment = unescape(parsed?.pathname.split('/').findLast(Boolean) ?? 'index').normalize();
  const own = extensionOf(segment);
  const extension = expectedType ?? (SCRIPT.test(own) ? '' : own);
  const stem = safeStem(own ? segment.slice(0, -own.length - 1) : segment);
  return `${stem || 'file'}-${shortHash(urlKey(url) + requestKey)}${extension && `.${extension}`}`;
}

/** As much of `text` as is safe in the name of a file, in any shell and on any system. */
export function safeStem(text: string): string {
  const safe = text
    .replace(/[^\p{L}\p{N}\p{M}._-]+/gu, '_')
    .replace(/\.{2,}/g, '.')
    .replace(/^[._-]+/, '');
  return safe.slice(0, new TextEncoder().encodeInto(safe, new Uint8Array(MAX_STEM_BYTES)).read);
}

/** `dest` as a path from `root`, which is a real path. Neither `..` nor a symbolic link leads out of it. */
export function placeIn(root: string, dest: string): string {
  const refuse = (reason: string): never => {
    throw new FailureError('bad_dest', `dest ${reason}: ${quote(dest)}`);
  };
  if (/\p{Cc}/u.test(dest)) refuse('has a control character');
  if (dest.split(sep).some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES)) refuse('has too long a name');
  const path = resolve(root, dest);
  let place = '';
  try {
    let existing = dirname(path);
    while (existing !== root && !lstatSync(existing, { throwIfNoEntry: false })) existing = dirname(existing);
    place = relative(
      root,
      existing === root ? path : resolve(realpathSync(existing), relative(existing, path)),
    );
  } catch (error) {
    refuse(`cannot be reached (${reasonOf(error)})`);
  }
  const [first] = place.split(sep);
  if (first === '' || first === '..' || isAbsolute(place)) refuse('is not inside the folder');
  if (first!.toLowerCase() === WORK_FOLDER) refuse('is reserved');
  return place;
}
