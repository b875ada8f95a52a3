/**
 * The links that a crawl has left out, kept so that they can be counted, and queued once the scope is wider.
 *
 * There can be fifty for each page. So a table holds only their keys, to tell which are new, and the records of a
 * commit's new links are compressed together, as one chunk.
 */

import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { parseOwn } from '../records/exact-json.ts';
import { withOrderOf } from '../records/order.ts';
import { LINK_REASONS, type LeftLink } from '../records/types.ts';
import { entryOf } from './entry.ts';
import type { FrontierStore, SkippedEntry } from './store.ts';

const CHUNKS_AT_ONCE = 20;

export function skippedEntryOf({ link, reason, marks = 0 }: LeftLink): SkippedEntry {
  const { key, depth, record } = entryOf(link);
  return { key, depth, record, marks, reason: LINK_REASONS.indexOf(reason) };
}

export function packChunk(entries: readonly SkippedEntry[]): Buffer {
  const items = entries.map(({ reason, marks, record }) => `[${reason},${marks},${record}]`);
  return zstdCompressSync(items.join('\n'));
}

export function unpackChunk(chunk: Uint8Array): LeftLink[] {
  return zstdDecompressSync(chunk)
    .toString()
    .split('\n')
    .map((line) => {
      const [reason, marks, link] = parseOwn<[number, number, LeftLink['link']]>(line);
      return {
        link: withOrderOf(link, line.slice(line.indexOf('{'), -1)),
        reason: LINK_REASONS[reason]!,
        marks,
      };
    });
}

export async function* chunksOf(store: FrontierStore): AsyncGenerator<{ id: number; links: LeftLink[] }> {
  for (let from = 0, chunks; (chunks = await store.skipped.chunks(from, CHUNKS_AT_ONCE)).length > 0;) {
    for (const { id, links } of chunks) yield { id, links: unpackChunk(links) };
    from = chunks.at(-1)!.id + 1;
  }
}
