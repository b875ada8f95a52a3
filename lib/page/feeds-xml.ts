/** Sitemaps, sitemap indexes, RSS and Atom: each is a list of elements that hold an address and a date. */
import { Parser } from 'htmlparser2';
import { baseFrom } from '../url/resolve.ts';

interface FeedEntry {
  /** Empty if the entry has no address. */
  href: string;
  title?: string;
  date?: string;
  /** It names another sitemap, not a page. */
  isSitemap?: boolean;
}

export interface Feed {
  entries: FeedEntry[];
  /** Why there may be more entries than these. */
  problem?: string;
}

const ENTRIES = new Set(['url', 'sitemap', 'item', 'entry']);
/** `rss > channel > item`. */
const MAX_ENTRY_DEPTH = 3;
/** Names in a feed keep their prefix, since `media:title` is not `title`. Best first. */
const DATES = ['lastmod', 'updated', 'atom:updated', 'modified', 'pubdate', 'dc:date', 'published'];
const SITEMAP_ROOTS = /^(?:urlset|sitemapindex)$/;
/** The parser's time for each tag grows with the depth. */
const MAX_DEPTH = 256;

/** An entry that is being read. */
interface OpenEntry {
  name: string;
  depth: number;
  /** The text of each child, and its own under the empty name. */
  texts: Map<string, string>;
  /** The first `href` of a link with each `rel`. */
  links: Map<string, string>;
}

export function readXmlFeed(xml: string, url: string): Feed {
  const entries: FeedEntry[] = [];
  /** One for each open element: what `xml:base` makes of the document's address there. */
  const bases: string[] = [];
  let prefix = '';
  let isSitemap = false;
  let isWhole = false;
  let entry: OpenEntry | undefined;
  let child: string | undefined;

  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        const base = baseFrom(attributes['xml:base'], bases.at(-1) ?? url);
        const depth = bases.push(base);
        if (depth > MAX_DEPTH) return parser.pause();
        if (depth === 1) prefix = tag.slice(0, tag.indexOf(':') + 1);
        const name = tag.startsWith(prefix) ? tag.slice(prefix.length) : tag;
        if (depth === 1) isSitemap = SITEMAP_ROOTS.test(name);
        if (!entry) {
          // In a feed, `url` is the address of the channel's image.
          if (depth > MAX_ENTRY_DEPTH || !ENTRIES.has(name) || (name === 'url' && !isSitemap)) return;
          entry = { name, depth, texts: new Map(), links: new Map() };
          child = '';
        } else if (depth === entry.depth + 1) {
          child = entry.texts.has(name) ? undefined : name;
          const { href, rel = 'alternate' } = attributes;
          if (name === 'link' && href && !entry.links.has(rel)) {
            entry.links.set(rel, base === url ? href : (URL.parse(href, base)?.href ?? href));
          }
        }
      },
      ontext(text) {
        if (entry && child !== undefined) entry.texts.set(child, (entry.texts.get(child) ?? '') + text);
      },
      onclosetag(_tag, isImplied) {
        if (bases.length === entry?.depth) {
          entries.push(finish(entry));
          entry = undefined;
        } else if (entry && bases.length === entry.depth + 1) child = undefined;
        bases.pop();
        isWhole ||= bases.length === 0 && (!isImplied || xml[parser.endIndex - 1] === '/');
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
  // Without `end`, the parser does not close what a cut left open, and half an address is never an entry.
  parser.write(xml);
  if (bases.length > MAX_DEPTH) return { entries, problem: `nested more than ${MAX_DEPTH} deep` };
  return { entries, problem: isWhole ? undefined : 'cut short' };
}

function finish({ name, texts, links }: OpenEntry): FeedEntry {
  const textOf = (child: string): string => texts.get(child)?.trim() ?? '';
  const ifAddress = (child: string): string => (/^https?:\/\/\S+$/i.test(textOf(child)) ? textOf(child) : '');
  return {
    href:
      textOf('loc') ||
      links.get('alternate') ||
      textOf('link') ||
      ifAddress('guid') ||
      links.get('self') ||
      ifAddress('id') ||
      ifAddress(''),
    title: textOf('title'),
    date: DATES.map(textOf).find(Boolean),
    isSitemap: name === 'sitemap',
  };
}
