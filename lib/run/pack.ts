/** The forms in which the results of a chain leave the thread that made them. */
import { fetchNote } from '../frontier/fetch-note.ts';
import type { RecentLinks } from '../frontier/recent-links.ts';
import { visitOf, type Visit } from '../frontier/visit.ts';
import type { Page } from '../page/page.ts';
import { rowsOf } from '../records/rows.ts';
import type { JsonRecord } from '../records/types.ts';
import { createEncoder, type Encoding } from '../records/write/encode.ts';

export interface Packed {
  /** Encoded lines, for a command. */
  lines: Uint8Array;
  /** Objects, for a program. */
  records: JsonRecord;
  /** One for each page, for a frontier. */
  visits: Visit;
}
export type Form = keyof Packed;

export interface Packing<As extends Form = Form> {
  as: As;
  encoding: Encoding;
  /** Write a visit as a line for each of its `rows`. */
  splitsRows?: boolean;
  isRevisit?: boolean;
}

export interface Packer<Item = unknown> {
  /** Packs what the stages made of one page. */
  pack(results: Page[], input: Page): Item[];
  join(parts: Item[][]): unknown[];
}

export async function createPacker(
  packing: Packing,
  warn: (message: string) => void,
  recentLinks?: RecentLinks,
): Promise<Packer> {
  const { as, encoding, splitsRows, isRevisit } = packing;
  const { fields, format } = encoding;
  if (as === 'records') {
    return {
      pack: (results) => results.map(({ record }) => record),
      join: (parts) => parts.flat(),
    };
  }
  const { encode } = await createEncoder(encoding, warn);
  if (as === 'visits') {
    const encodeRows = (record: JsonRecord): string => rowsOf(record).map(encode).join('');
    return {
      pack([result], input) {
        // A document no longer has the headers that a revisit needs, nor with --fields its canonical.
        const fetched = fetchNote(input.record);
        const visit = visitOf(
          result!.record,
          splitsRows ? encodeRows : encode,
          recentLinks,
          fetched,
          isRevisit,
        );
        if (visit.error) return [visit];
        const href = input.kind === 'html' && input.scan().meta.get('link:canonical')?.[0];
        if (href) visit.canonical ??= input.resolve(href);
        return [Object.assign(visit, fetched)];
      },
      join: (parts) => parts.flat(),
    };
  }
  const isVerbatim = format === 'ndjson' && !fields;
  return {
    pack: (results, input) =>
      (isVerbatim && results[0] === input && results.length === 1 && input.line()) || [
        Buffer.from(results.map(({ record }) => encode(record)).join('')),
      ],
    join(parts) {
      const lines = parts.flat();
      return lines.length === 1 ? lines : [Buffer.concat(lines)];
    },
  } satisfies Packer<Uint8Array>;
}
