/** Makes the scope of this run hold for a frontier that was begun with another. */
import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { entryOf, noteOf, type Lease } from '../../frontier/entry.ts';
import type { LoopScope } from '../../frontier/loop.ts';
import { chunksOf, skippedEntryOf } from '../../frontier/skipped.ts';
import type { FrontierStore } from '../../frontier/store.ts';
import { MARKS, type LeftLink } from '../../records/types.ts';
import { ScopeJudge } from './judge.ts';
import { judgeAnew, isUnnoted, nowWanted, reread, wantsFewer, type RowTest } from './reread.ts';
import {
  hasMoreHosts,
  hasOther,
  isBroader,
  linkScopeOf,
  type LinkScope,
  type ScopeSettings,
} from './settings.ts';

/** How many pages are read again to learn whether a scope is wider than one that was never noted. */
const SAMPLE_SIZE = 20;
const AS_NOTED: ScopeSettings = {};
const NARROWEST = linkScopeOf({ sameHost: true });

/** The setting `scope`. */
interface Noted extends ScopeSettings {
  /** Digests of the start hosts and of the pipeline. */
  starts?: string;
  pipeline?: string;
  /** The rows up to this id were queued under other scopes. */
  lastId: number;
  /** Its hosts, `actions` and `ignoreNofollow` are the widest that any run has had. */
  widest: LinkScope;
  /** A run was stopped while it changed the scope. */
  isChanging?: boolean;
  /** The first runs, by 0.1.0 or by `frontier take`, noted no scope, and no sample has been compared with this one. A number is the rows before it. */
  sample?: 'due' | number;
  /** The first runs noted no links either, so a revisit of their pages must bring the body. */
  isOld?: boolean;
}

export interface ScopeSource {
  /** The scope as far as it is known by now. The same object means no change. */
  current(): ScopeSettings | undefined;
  /** For a pipeline: its text, and a way to make it tell its scope before it has any URL. */
  pipeline?: { text: string; ask(): Promise<void> };
  homeUrls?: string[];
  /** Every page is read again in time, and its links are noted then. */
  isRevisit: boolean;
  warn(message: string): void;
}

const digestOf = (text: string | undefined): string | undefined => text && hash('sha1', text, 'base64url');

export class ScopeKeeper implements LoopScope {
  private noted!: Noted;
  private applied?: ScopeSettings;
  private judge?: ScopeJudge;
  private hasBegun = false;
  private hadWork = true;
  private wantsSample = false;

  constructor(
    private readonly store: FrontierStore,
    private readonly source: ScopeSource,
  ) {}

  get otherHostsOption(): string {
    return this.source.pipeline ? 'links without --same-host or --same-site' : '--any-host';
  }

  async apply(): Promise<boolean> {
    if (!this.hasBegun) await this.begin();
    const settings = this.source.current() ?? AS_NOTED;
    if (settings === this.applied) return false;
    this.applied = settings;
    const before = this.noted;
    const { links = before.links, only = before.only } = JSON.parse(
      JSON.stringify(settings),
    ) as ScopeSettings;
    const starts = digestOf(this.source.homeUrls?.toSorted().join());
    const pipeline = settings === AS_NOTED ? before.pipeline : digestOf(this.source.pipeline?.text);
    const isNew = !before.links && before.sample === undefined;
    const isSame = isDeepStrictEqual(links, before.links) && starts === before.starts && !before.isChanging;
    const widest = widestOf(before.widest, links ?? NARROWEST);
    let { lastId, sample } = before;

    if (links && !isNew && (!isSame || lastId > 0)) {
      const marks = (widest.actions ? MARKS.action : 0) | (widest.ignoreNofollow ? MARKS.nofollow : 0);
      const doubts = { hosts: hasMoreHosts(widest, links), marks };
      this.judge = await ScopeJudge.create(this.store, links, this.source.homeUrls ?? [], doubts);
    }
    if (links && !isNew && !isSame) {
      await this.save({ ...before, widest, pipeline: undefined, isChanging: true });
      sample = await this.rereadUnnoted(links);
      await this.judgeLeftLinks();
      await this.store.requeue({ state: 'skipped' });
      if (!before.links || hasMoreHosts(links, before.links) || starts !== before.starts)
        await this.store.requeue({ state: 'failed', code: 'out_of_scope' });
      // An office file at a URL without an extension is refused only when its headers come.
      if (
        before.links &&
        ((links.media && !before.links.media) || hasOther(links.include, before.links.include))
      )
        await this.store.requeue({ state: 'failed', code: 'unsupported_type' });
      ({ lastId } = await this.store.skipped.extent());
    }
    const isWanted = only && before.only && nowWanted(only, before.only);
    if (isWanted) await reread(this.store, isWanted);
    if (only && before.only && wantsFewer(only, before.only)) await judgeAnew(this.store);
    if (before.isOld && this.source.isRevisit) await reread(this.store, isUnnoted, ['todo']);
    await this.save({ isOld: before.isOld, links, only, starts, pipeline, lastId, widest, sample });
    return true;
  }

  refusalOf({ id, link }: Lease): Promise<string | undefined> | undefined {
    return id <= this.noted.lastId ? this.judge?.ofQueued(link) : undefined;
  }

  /** A run that has nothing to do was likely started for a wider scope, so it looks at a sample. */
  async findMoreWork(): Promise<number> {
    const { sample, links } = this.noted;
    if (sample === undefined || !links) return 0;
    const total = Object.values(await this.store.counts()).reduce((sum, rows) => sum + rows);
    if (sample !== 'due') {
      const count = total > sample ? await reread(this.store, isUnnoted) : 0;
      await this.save({ ...this.noted, sample: undefined });
      if (total === sample && (await this.countUnnoted()) > 0)
        this.source.warn(
          'a sample of the pages that earlier runs read has no new link in scope; --revisit 0 reads them all',
        );
      return count;
    }
    if (this.source.isRevisit) return 0;
    if (this.hadWork && !this.wantsSample) {
      this.source.warn(
        'earlier runs did not note the links that they left out; if the scope is wider now, run this again',
      );
      return 0;
    }
    const step = Math.ceil((await this.countUnnoted()) / SAMPLE_SIZE);
    let seen = 0;
    await this.save({ ...this.noted, sample: total });
    const count = await reread(this.store, (row, note) => isUnnoted(row, note) && seen++ % step === 0);
    return count || this.findMoreWork();
  }

  private async begin(): Promise<void> {
    this.hasBegun = true;
    const stored = await this.store.setting('scope');
    const { done, todo, taken } = await this.store.counts();
    this.hadWork = todo + taken > 0;
    if (stored !== undefined) this.noted = JSON.parse(stored) as Noted;
    else if (done === 0) this.noted = { lastId: 0, widest: NARROWEST };
    else
      this.noted = {
        lastId: 0,
        widest: linkScopeOf({ actions: true, ignoreNofollow: true }),
        sample: 'due',
        isOld: true,
      };

    const { pipeline } = this.source;
    if (!pipeline || this.source.current() || (stored === undefined && done === 0)) return;
    // The same text tells the same scope, unless that lies in a variable or a script.
    const [isLiteral, namesLinks] = [!/[$`]/.test(pipeline.text), /\blinks\b/.test(pipeline.text)];
    const isKnown =
      this.noted.pipeline === digestOf(pipeline.text) && isLiteral && (namesLinks || !this.noted.links);
    if (!isKnown) await pipeline.ask();
  }

  private async judgeLeftLinks(): Promise<void> {
    for await (const { id, links } of chunksOf(this.store)) {
      const admitted: LeftLink[] = [];
      let hasNewReason = false;
      for (const left of links) {
        const reason = await this.judge!.ofLeft(left);
        if (!reason) admitted.push(left);
        else if (reason !== left.reason) [left.reason, hasNewReason] = [reason, true];
      }
      if (admitted.length > 0)
        await this.store.commit({ entries: admitted.map(({ link }) => entryOf(link)) });
      if (hasNewReason) await this.store.skipped.rewrite(id, links.map(skippedEntryOf));
    }
  }

  /** Returns what is left to be learnt from a sample. */
  private async rereadUnnoted(now: LinkScope): Promise<Noted['sample']> {
    const { links: before, sample } = this.noted;
    const { maxDepth = Infinity } = now;
    const atDepth =
      (least: number): RowTest =>
      (row, note) =>
        row.depth >= least && row.depth < maxDepth && isUnnoted(row, note);
    if (before && isBroader(now, before)) return void (await reread(this.store, atDepth(0)));
    if (before) {
      if (maxDepth > (before.maxDepth ?? Infinity)) await reread(this.store, atDepth(before.maxDepth!));
      return sample;
    }
    this.wantsSample = isBroader({ ...now, actions: false }, NARROWEST);
    // If the crawl had a limit, its deepest pages lie at it.
    const { depth } = await this.store.skipped.extent();
    if (now.maxDepth === undefined || maxDepth <= depth) return sample;
    // A larger limit explains why the crawl was run again.
    return (await reread(this.store, atDepth(depth))) > 0 && !this.wantsSample ? undefined : sample;
  }

  private async countUnnoted(): Promise<number> {
    let count = 0;
    for await (const rows of this.store.list(['done']))
      count += rows.filter((row) => isUnnoted(row, noteOf(row))).length;
    return count;
  }

  private async save(noted: Noted): Promise<void> {
    const [text, old] = [JSON.stringify(noted), JSON.stringify(this.noted)];
    this.noted = noted;
    if (text !== old) await this.store.skipped.saveScope(text);
  }
}

function widestOf(one: LinkScope, other: LinkScope): LinkScope {
  return {
    ...NARROWEST,
    hosts: (hasMoreHosts(one, other) ? one : other).hosts,
    actions: one.actions || other.actions,
    ignoreNofollow: one.ignoreNofollow || other.ignoreNofollow,
  };
}
