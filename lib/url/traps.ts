/** Recognises URLs that a site can make without end. */
import { MAX_URL_LENGTH } from './resolve.ts';

export const DEFAULT_TRAP_DEPTH = 1000;
/** Pages with names of their own may form a longer chain than one page with a changing query. */
const NAMED_PAGES_FACTOR = 10;
const MAX_REPEATS = 3;

/** Why a link looks like a trap, if it does. A URL that the user gave never does. */
export function trapReason(
  { url, parent, depth = 0 }: { url: string; parent?: unknown; depth?: number },
  trapDepth = DEFAULT_TRAP_DEPTH,
): string | undefined {
  if (typeof parent !== 'string' || trapDepth === 0) return undefined;
  if (url.length > MAX_URL_LENGTH) return `the URL is longer than ${MAX_URL_LENGTH} characters`;
  const [path, query = ''] = url.split('?', 2) as [string, string?];
  const isSamePage = path === parent.split('?', 1)[0];
  if (depth > trapDepth * (isSamePage ? 1 : NAMED_PAGES_FACTOR))
    return `it lies at the end of a chain of ${depth} links`;
  // Real paths repeat short and numeric names, as in /1/1/1/1; only relative links keep adding to them.
  const isGrowing = url.length > parent.length && depth > MAX_REPEATS;
  if (isGrowing && hasRepeats(path.split('/'))) return 'its path repeats itself';
  return isGrowing && hasRepeats(query.split('&')) ? 'its query repeats itself' : undefined;
}

function hasRepeats(parts: string[]): boolean {
  if (parts.length <= MAX_REPEATS) return false;
  const counts = new Map<string, number>();
  return parts.some((part) => {
    counts.set(part, (counts.get(part) ?? 0) + 1);
    return counts.get(part)! > MAX_REPEATS * (/^\d+$/.test(part) ? NAMED_PAGES_FACTOR : 1);
  });
}
