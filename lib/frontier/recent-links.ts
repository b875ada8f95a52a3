const MAX_REMEMBERED = 50_000;

/** Most links on a site's pages are the same few. Remembering them saves hashing each and asking the store. */
export class RecentLinks {
  private depths = new Map<string, number>();

  /** False only for a link that has been seen here at this depth or nearer the start. */
  readonly isNew = (url: string, depth = 0): boolean => {
    if (depth >= (this.depths.get(url) ?? Infinity)) return false;
    if (this.depths.size >= MAX_REMEMBERED) this.depths = new Map();
    this.depths.set(url, depth);
    return true;
  };
}
