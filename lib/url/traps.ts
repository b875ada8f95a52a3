/** Recognises URLs that a site can make without end. */
import { MAX_URL_LENGTH } from './resolve.ts';

export const DEFAULT_TRAP_DEPTH = 1000;
/** Pages with names of their own may form a longer chain than one page with a changing query. */
const NAMED_PAGES_FACTOR = 10;
const MAX_REPEATS = 3;
/** What is left by escaping a text again and again: for a URL, for HTML, as UTF-8, and with backslashes. */
const ESCAPED_AGAIN = /%(?:25){3,}|(?:amp(?:;|%(?:25)*3B)){3,}|(?:%C3%8[23]%C2%8[23])+|(?:%5C|\\){7,}/gi;
const PAGE_NUMBER = /^(?:page|paged|pg|start|offset)=\d+$/i;

/** Why a link looks like a trap, if it does. A URL that the user gave never does. */
export function trapReason(
  { url, parent, depth = 0 }: { url: string; parent?: unknown; depth?: number },
  trapDepth = DEFAULT_TRAP_DEPTH,
): string | undefined {
  if (typeof parent !== 'string' || trapDepth === 0) return undefined;
  if (url.length > MAX_URL_LENGTH) return `the URL is longer than ${MAX_URL_LENGTH} characters`;
  const [path, ...query] = url.split('?') as [string, ...string[]];
  const isSamePage = path === parent.split('?', 1)[0];
  if (depth > trapDepth * (isSamePage ? 1 : NAMED_PAGES_FACTOR))
    return `it lies at the end of a chain of ${depth} links`;
  // Real paths repeat short and numeric names, as in /1/1/1/1; only relative links keep adding to them.
  const isGrowing = url.length > parent.length && depth > MAX_REPEATS;
  if (isGrowing && hasRepeats(path.split('/'))) return 'its path repeats itself';
  if (query.length === 0 || url.length <= parent.length) return undefined;
  // An address that is carried inside another may be escaped deeply once. A trap goes deeper at each step.
  const escaped = escapedLength(parent);
  if (escaped > 0 && escapedLength(url) > escaped) return 'its query is escaped again at each step';
  const parameters = query.join('&').split('&');
  const parts = url.startsWith(parent) ? parameters.map((part) => part.split('=', 1)[0]!) : parameters;
  return isGrowing && hasRepeats(parts) ? 'its query repeats itself' : undefined;
}

const escapedLength = (url: string): number => url.match(ESCAPED_AGAIN)?.join('').length ?? 0;

/** A pager that adds `&page=3` to `?page=2` has a new address for every way to a page. Only the last number counts. */
export function dropStalePageNumbers(url: URL): void {
  if (!url.search.includes('&')) return;
  const parameters = url.search.slice(1).split('&');
  const last = parameters.at(-1)!;
  if (!PAGE_NUMBER.test(last)) return;
  const name = last.slice(0, last.indexOf('=') + 1);
  const others = parameters.filter(
    (parameter) => !(parameter.startsWith(name) && PAGE_NUMBER.test(parameter)),
  );
  if (others.length < parameters.length - 1) url.search = [...others, last].join('&');
}

function hasRepeats(parts: string[]): boolean {
  if (parts.length <= MAX_REPEATS) return false;
  const counts = new Map<string, number>();
  return parts.some((part) => {
    counts.set(part, (counts.get(part) ?? 0) + 1);
    return counts.get(part)! > MAX_REPEATS * (/^\d+$/.test(part) ? NAMED_PAGES_FACTOR : 1);
  });
}
