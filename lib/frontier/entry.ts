/** Link records as the frontier stores them. */
import { hash } from 'node:crypto';
import { withoutUserinfo } from '../http/rules/secrets.ts';
import { parseOwn, scalarText } from '../records/exact-json.ts';
import { jsonOf } from '../records/order.ts';
import { failure } from '../records/failures.ts';
import { withFields } from '../records/fields.ts';
import { requestKey } from '../records/request.ts';
import { isMissing } from '../records/read/lists.ts';
import { depthOf } from '../records/depth.ts';
import type { Failure, UrlRecord } from '../records/types.ts';
import { hostOf, urlKey } from '../url/key.ts';
import type { Entry, Note, Row } from './store.ts';

/** 96 bits: among a billion URLs, the odds that any two collide are under one in a hundred billion. */
const KEY_DIGITS = 24;
/** Longer than any name in the DNS, and short enough for every store's index. */
const MAX_HOST_LENGTH = 500;
/** Rows are handed out by host, so those that have none need a stand-in. */
export const NO_HOST = '(none)';

const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** Two bytes from the host come first, so that a host's URLs share a few pages of an index that may outgrow memory. */
export function keyOf(url: string, record: Partial<UrlRecord> = {}, host = hostOf(url)): string {
  const request = requestKey(record);
  // The page that a form leads on to may differ for each question, so it is known by its request alone.
  if (request !== '' && record.url !== undefined && url !== record.url) return keyOf(record.url, record);
  let group = 0;
  for (let at = 0; at < host.length; at++) group = Math.imul(group ^ host.charCodeAt(at), 0x9e3779b1);
  const digits = hash('sha256', `${scalarText(record.layer) ?? 1} ${urlKey(url)}${request}`).slice(
    0,
    KEY_DIGITS,
  );
  return HEX_BYTES[group >>> 24]! + HEX_BYTES[(group >>> 16) & 255]! + digits;
}

export function entryOf(record: UrlRecord): Entry {
  const isBlank = isMissing(record.url);
  const host = isBlank ? NO_HOST : hostOf(record.url);
  // Rows that have no URL are told apart by their other fields.
  const name = isBlank ? `row:${hash('sha256', JSON.stringify(record))}` : record.url;
  return {
    key: keyOf(name, record, host),
    host: host.slice(0, MAX_HOST_LENGTH),
    depth: Math.min(depthOf(record), 2 ** 30),
    record: withoutLogins(jsonOf(record)),
  };
}

/** A link record's JSON without the `user:password@` of its own URLs, which no frontier may hold. */
export function withoutLogins(json: string): string {
  if (!json.includes('@')) return json;
  const record = parseOwn<UrlRecord>(json);
  for (const field of ['url', 'parent'])
    if (typeof record[field] === 'string') record[field] = withoutUserinfo(record[field]);
  return jsonOf(record);
}

/** A row that has been handed out. */
export interface Lease extends Pick<Row, 'id' | 'key' | 'host' | 'depth' | 'sameAs' | 'deaths'> {
  record: UrlRecord;
  /** The record as it was queued. */
  link: UrlRecord;
  note: Note;
}

/** A row without a URL fails in the frontier, which could not match a fetcher's answer to it. */
export function blankRowFailure({ record }: Lease): Failure | undefined {
  return isMissing(record.url) ? failure('bad_url', 'the row has no URL') : undefined;
}

export function noteOf({ note }: Pick<Row, 'note'>): Note {
  return note === null ? {} : (JSON.parse(note) as Note);
}

export function leaseOf(row: Omit<Row, 'state' | 'time' | 'due'>): Lease {
  const { id, key, host, depth, sameAs, deaths } = row;
  const link = parseOwn<UrlRecord>(row.record);
  const note = noteOf(row);
  let record = link;
  // The date that came with the link was that of the page's first version.
  if (link.parent !== undefined && (note.lastmod ?? note.digest ?? note.wasWritten)) {
    const { lastmod, ...rest } = link;
    record = note.lastmod ? { ...link, lastmod: note.lastmod } : rest;
  }
  // Even without validators, this tells the fetcher that a cached answer will not do.
  if (note.validators ?? note.final_url ?? note.digest ?? note.redirects)
    record = withFields(record, { revisit: (!note.reread && note.validators) || {} });
  return { id, key, host, depth, sameAs, deaths, record, link, note };
}

/** As `deaths`, far above any count: its request, which must not be sent twice, was going out. Only its outcome takes this away. */
export const SENT = 100;
