/** Which pages a revisit reads whatever their age, to learn what is new. */
import { parseOwn } from '../../records/exact-json.ts';
import type { UrlRecord } from '../../records/types.ts';
import { noteOf } from '../entry.ts';
import type { Entry, Note, Row } from '../store.ts';

/** More start URLs than this, none of which has led anywhere, are a list of pages and not the way into a site. */
const MAX_LONE_STARTS = 100;
/** Of a start page's listings, those with the shortest paths are read each time, and a few more in turn. */
const [SECTIONS, SECTIONS_IN_TURN] = [4, 2];

const PAGE_NUMBER = /[/?&_-](?:page|paged|pg|seite|pagina|offset|start|skip)[/=_-]?\d+/i;
const ONWARD =
  /^\W*(?:next|older|more|earlier)(?: (?:page|posts|entries|articles|news|stories))?\W*$|^[»›→>]+$/i;

const recordOf = ({ record }: Pick<Entry, 'record'>): UrlRecord => parseOwn<UrlRecord>(record);

/** Whether a link leads on through a list. A post's `rel=next` to its neighbour costs one request, and ends there. */
export function isPagination(entry: Pick<Entry, 'record'>): boolean {
  const { url, rel, anchor } = recordOf(entry);
  return /\bnext\b/i.test(String(rel)) || ONWARD.test(String(anchor)) || PAGE_NUMBER.test(url);
}

/** Is shown every row, and keeps those that it needs. */
export class Plan {
  private readonly starts: Row[] = [];
  private readonly feeds: Row[] = [];
  private readonly sections = new Map<string, Row[]>();
  private readonly mapped = new Set<string>();
  private hasLinks = false;

  consider(row: Row, { kind }: Note): void {
    this.hasLinks ||= row.depth > 0;
    const isFeed = kind === 'feed' || kind === 'sitemap';
    if (kind === 'sitemap') this.mapped.add(row.host);
    // Deeper feeds are those of one post's comments, or of one tag.
    if (kind === 'sitemap' || (isFeed && row.depth <= 1)) this.feeds.push(row);
    else if (row.depth === 0) this.starts.push(row);
    else if (row.depth === 1 && row.state === 'done' && kind !== 'page' && !this.mapped.has(row.host))
      this.sections.getOrInsert(row.host, []).push(row);
  }

  rows(): Row[] {
    const starts = this.hasLinks || this.starts.length <= MAX_LONE_STARTS ? this.starts : [];
    // A site without a sitemap may show its new pages only in a section, such as /news/.
    const hosts = new Set(starts.map(({ host }) => host)).difference(this.mapped);
    const sections = [...hosts].flatMap((host) => {
      const ranked = (this.sections.get(host) ?? [])
        .filter((row) => !isPagination(row))
        .map((row) => ({
          row,
          rank: recordOf(row).url.split(/[/?&](?!$)/).length + (noteOf(row).kind ? 0 : 0.5),
        }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ row }) => row);
      const others = ranked.splice(SECTIONS).sort((a, b) => a.time! - b.time!);
      return [...ranked, ...others.slice(0, SECTIONS_IN_TURN)];
    });
    return [...starts, ...this.feeds, ...sections];
  }
}
