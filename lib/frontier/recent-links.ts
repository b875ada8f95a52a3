import type { UrlRecord } from '../records/types.ts';

const MAX_REMEMBERED = 50_000;

/** Most links on a site's pages are the same few. Remembering them saves hashing each and asking the store. */
export class RecentLinks {
  private depths = new Map<string, number>();

  /** Whether the link has been queued at this depth or nearer the start. */
  readonly has = (url: string, depth = 0): boolean => depth >= (this.depths.get(url) ?? Infinity);

  /** Remembers a link that is about to be queued. One with a layer is always new, since its key is another. */
  readonly isNew = ({ url, depth = 0, layer }: UrlRecord): boolean => {
    if (layer !== undefined) return true;
    if (this.has(url, depth)) return false;
    if (this.depths.size >= MAX_REMEMBERED) this.depths = new Map();
    this.depths.set(url, depth);
    return true;
  };
}
