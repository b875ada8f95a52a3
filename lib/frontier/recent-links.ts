import type { LeftLink, UrlRecord } from '../records/types.ts';

const MAX_REMEMBERED = 50_000;

/** For batches of pages that can overtake each other on their way to the frontier. They are numbered as they begin. */
export interface BatchProgress {
  latest: number;
  /** This batch and all before it have been handed to the loop. */
  delivered: number;
  /** Its pages are read to learn which of their links are new, so none may be left out. */
  wantsAll?: boolean;
}

/**
 * Most links on a site's pages are the same few. Remembering them saves hashing each and asking the store. A link
 * counts only once its page is with the loop, which commits that page no later than any that leaves the link out.
 */
export class RecentLinks {
  private links = new Map<string, { depth: number; batch: number }>();
  private wantsAll = false;
  private skipped?: RecentLinks;
  private progress: BatchProgress = { latest: 0, delivered: 0 };

  /** Call before each batch is read. Without it, each page must be handed over before the next is read. */
  advance(progress: BatchProgress): void {
    if (progress.latest > this.progress.latest) this.progress = progress;
    this.wantsAll = progress.wantsAll ?? false;
    this.skipped?.advance(progress);
  }

  /** Whether the link has been queued at this depth or nearer the start. */
  readonly has = (url: string, depth = 0): boolean => {
    const link = this.links.get(url);
    return (
      !this.wantsAll && link !== undefined && depth >= link.depth && link.batch <= this.progress.delivered
    );
  };

  /** Remembers a link that is about to be queued. One with a layer or a request is always new, since its key is another. */
  readonly isNew = ({ url, depth = 0, layer, request }: UrlRecord): boolean => {
    if (layer !== undefined || request !== undefined || this.wantsAll) return true;
    const link = this.links.get(url);
    if (link && depth >= link.depth) return link.batch > this.progress.delivered;
    if (this.links.size >= MAX_REMEMBERED) this.links = new Map();
    this.links.set(url, { depth, batch: this.progress.latest });
    return true;
  };

  /** The same two for links that are left out, which are kept once for each set of marks. */
  readonly hasSkipped = (url: string, depth: number, marks: number): boolean =>
    this.skipped?.has(marked(url, marks), depth) ?? false;

  readonly isNewSkipped = ({ link: { url, depth, layer }, marks }: LeftLink): boolean => {
    if (!this.skipped) (this.skipped = new RecentLinks()).advance(this.progress);
    return this.skipped.isNew({ url: marked(url, marks), depth, layer });
  };
}

const marked = (url: string, marks = 0): string => (marks === 0 ? url : marks + url);
