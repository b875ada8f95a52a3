/** What came of one URL, in the form in which the loop takes it from a pipeline or a thread. */
import { createHash, hash } from 'node:crypto';
import type { Encoder } from '../records/write/encode.ts';
import { withoutLink, withoutLoopFields, withoutResponse } from '../records/fields.ts';
import { leftLinks, readyMadeLinks, type DocumentRecord, type JsonRecord } from '../records/types.ts';
import { hostOf } from '../url/key.ts';
import { entryOf, keyOf } from './entry.ts';
import { fetchNote, type FetchNote } from './fetch-note.ts';
import type { RecentLinks } from './recent-links.ts';
import { skippedEntryOf } from './skipped.ts';
import type { Note, Entry, SkippedEntry } from './store.ts';
import { phrasesOf, sampleOf } from './wording.ts';

export interface Visit extends FetchNote {
  /** What to write, if anything. */
  line?: string;
  /** What to write instead, if the page turns out to be written under another URL. */
  aliasLine?: string;
  digest?: string;
  /** After a redirect, the digest that the page would have had if it had been asked for by its own URL. */
  targetDigest?: string;
  content?: Note['content'];
  sample?: Note['sample'];
  length?: Note['length'];
  /** Only in a revisit, since it takes a pass over the whole text. */
  phrases?: Uint32Array;
  kind?: Note['kind'];
  canonical?: string;
  /** The row whose page this one repeats. Without an id, the page waits to be compared. */
  twin?: { id?: number; url: string };
  /** All that a sitemap or feed lists. */
  listed?: [key: string, lastmod: string][];
  entries?: Entry[];
  /** Undefined if nothing has noted which links were left out. */
  skipped?: SkippedEntry[];
  /** Why the page is not to be written. */
  skipReason?: string;
  /** Why the URL was not asked for: this run's scope leaves it out. */
  outside?: string;
  isDropped?: boolean;
}

/** `recent` passes over the links that are known to be in the frontier. */
export function visitOf(
  returned: DocumentRecord,
  encode: Encoder['encode'],
  recent?: RecentLinks,
  fetched: FetchNote = fetchNote(returned),
  isRevisit = false,
): Visit {
  const visit: Visit = fetchNote(returned);
  // A shell is no page, but its menu may lead to some.
  if (visit.error && visit.error.code !== 'needs_javascript') return visit;
  const record = withoutLoopFields(returned);
  const finalUrl = fetched.final_url;
  const links = readyMadeLinks(returned);
  if (fetched.feed)
    visit.listed = links.map(({ url, layer, lastmod }) => [
      keyOf(url, { layer }),
      typeof lastmod === 'string' ? lastmod : '',
    ]);
  visit.kind = kindOf(returned, fetched);
  // A page without a text is known by its other fields, and by its length in case those say little.
  const content = textIn(record) ?? JSON.stringify([fetched.size, withoutLink(record)]);
  visit.content = hash('sha1', content, 'base64').slice(0, 12);
  visit.sample = sampleOf(content);
  visit.length = content.length;
  if (isRevisit && !fetched.feed) visit.phrases = phrasesOf(content);
  if (typeof record.canonical === 'string') visit.canonical = record.canonical;
  if (returned.skip !== true && !visit.error) {
    visit.line = encode(record);
    visit.digest = digestOf(record);
    if (finalUrl && finalUrl !== record.url) visit.targetDigest = digestOf({ ...record, url: finalUrl });
    // taxa-join must be able to follow a link to the page, whichever of its URLs the link used.
    const { url, final_url, layer } = record;
    if (record.rows && layer !== undefined) visit.aliasLine = encode({ url, final_url, layer, alias: true });
  } else if (typeof returned.skip_reason === 'string') visit.skipReason = returned.skip_reason;
  // `recent` remembers the links, so it comes after all that can fail.
  visit.entries = links
    .filter((link) => recent?.isNew(link) ?? true)
    .map(entryOf)
    .filter(({ host }) => host !== '');
  if (returned.skipped_links) {
    visit.skipped = leftLinks(returned)
      .filter((left) => recent?.isNewSkipped(left) ?? true)
      .flatMap((left) => (hostOf(left.link.url) === '' ? [] : skippedEntryOf(left)));
  }
  return visit;
}

export const textIn = ({ text, body }: JsonRecord): string | undefined =>
  [text, body].find((value): value is string => typeof value === 'string' && value !== '');

/** The same for two visits that found the same content, whatever else in the markup changed. */
function digestOf(record: DocumentRecord): string {
  const { text, body, body_base64: encoded, lastmod, ...rest } = record;
  const content = [text, body, encoded].find((value) => typeof value === 'string') ?? '';
  return createHash('sha1')
    .update(JSON.stringify(withoutResponse(rest)))
    .update(content)
    .digest('base64')
    .slice(0, 16);
}

function kindOf({ genre, skip_reason: reason }: DocumentRecord, { feed }: FetchNote): Note['kind'] {
  if (feed) return feed === 'feed' ? 'feed' : 'sitemap';
  if (genre === 'listing' || reason === 'only-content') return 'listing';
  return genre === undefined ? undefined : 'page';
}
