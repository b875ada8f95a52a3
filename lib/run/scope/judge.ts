/** Judges by this run's scope the links that earlier runs have queued or left out. */
import { parseOwn } from '../../records/exact-json.ts';
import { keyOf } from '../../frontier/entry.ts';
import type { FrontierStore, Row } from '../../frontier/store.ts';
import { depthOf } from '../../records/depth.ts';
import type { LeftLink, LinkReason, UrlRecord } from '../../records/types.ts';
import { createRecordJudge, marksOfRecord, type RecordJudge } from '../../stages/links/rules.ts';
import { linkOptionsOf, type LinkScope } from './settings.ts';

const MAX_REMEMBERED = 100_000;

/** What an earlier scope may have let in that this one does not. */
export interface Doubts {
  hosts: boolean;
  marks: number;
}

export class ScopeJudge {
  /** By a page's key: whether it was reached from a start URL without leaving its host or site. */
  private readonly reached = new Map<string, boolean>();

  private constructor(
    private readonly store: FrontierStore,
    private readonly rules: RecordJudge,
    private readonly doubts: Doubts,
  ) {}

  static async create(
    store: FrontierStore,
    scope: LinkScope,
    homeUrls: string[],
    doubts: Doubts,
  ): Promise<ScopeJudge> {
    return new ScopeJudge(store, await createRecordJudge({ ...linkOptionsOf(scope), homeUrls }), doubts);
  }

  async ofLeft({ link, marks = 0, reason }: LeftLink): Promise<LinkReason | undefined> {
    const isInDoubt = reason === 'other_host' || this.doubts.hosts;
    return isInDoubt && !(await this.isAtHome(link)) ? 'other_host' : this.rules.reasonAgainst(link, marks);
  }

  async ofQueued(link: UrlRecord): Promise<LinkReason | undefined> {
    if (!isLink(link)) return undefined;
    if (this.doubts.hosts && !(await this.isAtHome(link))) return 'other_host';
    const reason = this.rules.reasonAgainst(
      link,
      this.doubts.marks && this.doubts.marks & marksOfRecord(link),
    );
    // A link whose page the frontier does not have was added by the user, like a start URL.
    return reason && (await this.parentOf(link)) ? reason : undefined;
  }

  /** A link is at home on a start host, or where a chain of pages of its own host leads back to a start URL. */
  private async isAtHome(link: UrlRecord): Promise<boolean> {
    const { scope } = this.rules;
    const homeOf = (url: string): string | undefined =>
      URL.canParse(url) ? scope.homeOf(new URL(url)) : undefined;
    const home = homeOf(link.url)!;
    if (home === '' || scope.isHome(home)) return true;
    if (this.reached.size > MAX_REMEMBERED) this.reached.clear();
    const chain = new Set<string>();
    let isReached: boolean | undefined;
    for (let step = link; isReached === undefined;) {
      const parent = isLink(step) ? await this.parentOf(step) : undefined;
      if (!parent) isReached = true;
      else if (homeOf(step.parent!) !== home || chain.has(parent.key)) isReached = false;
      else {
        isReached = this.reached.get(parent.key);
        chain.add(parent.key);
        step = parseOwn<UrlRecord>(parent.record);
      }
    }
    for (const key of chain) this.reached.set(key, isReached);
    return isReached;
  }

  /** A spec's link leads to its page's own layer, or to the next. */
  private async parentOf({ parent, layer }: UrlRecord): Promise<Row | undefined> {
    const layers = typeof layer === 'number' ? [layer, layer - 1] : [layer];
    return (await this.store.find(layers.map((each) => keyOf(parent!, { layer: each }))))[0];
  }
}

const isLink = (record: UrlRecord): boolean => depthOf(record) > 0 && typeof record.parent === 'string';
