/** Generated sites whose every page is known. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseNdjson } from './run.ts';
import { NOT_FOUND, type Handler } from './server.ts';

export const page = (title: string, ...hrefs: string[]) =>
  `<title>${title}</title><p>About ${title}.</p>${hrefs.map((href) => `<a href="${href}">more</a> `).join('')}`;

export const treePaths = (size: number) => Array.from({ length: size }, (_, n) => `/p/${n}`).sort();

/** `/p/0` to `/p/SIZE-1`: each page links to four children and back to the first. */
export function treeSite(size: number): Handler {
  return ({ url }) => {
    const n = Number(/^\/p\/(\d+)$/.exec(url!)?.[1]);
    const children = [1, 2, 3, 4].map((child) => 4 * n + child).filter((child) => child < size);
    return n < size ? page(`page ${n}`, ...[0, ...children].map((target) => `/p/${target}`)) : NOT_FOUND;
  };
}

export const recordsIn = (folder: string, file: string) =>
  parseNdjson(readFileSync(join(folder, file), 'utf8'));

/** The paths of the records' URLs, sorted, with any repeats. */
export const pathsOf = (records: { url: string }[]) =>
  records.map(({ url }) => url.replace(/^\w+:\/\/[^/]+/, '')).sort();

export const PIPELINE = 'fetch-polite | links --keep --same-host | extract';

/** A run that follows a kill says nothing, unless the kill came between a write and its commit. */
export const QUIET_AFTER_KILL = {
  status: 0,
  stderr: /^(?:\w+: moved the last \d+ bytes? of .*, which no run had committed, to .*\n)?$/,
};
