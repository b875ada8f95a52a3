/** Feeds leases to a user's pipeline and reads a record back for each, whatever the pipeline buffers or drops. */
import { once } from 'node:events';
import { constants } from 'node:os';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { InputError, quote, TryLaterError } from '../../base/errors.ts';
import type { Encoder } from '../../records/write/encode.ts';
import { jsonOf } from '../../records/order.ts';
import { lineBlocks, parseLines } from '../../records/read/lines.ts';
import { parseRecord } from '../../records/exact-json.ts';
import { urlRecord } from '../../records/read/lists.ts';
import { isFailure, type UrlRecord } from '../../records/types.ts';
import type { Destination } from '../../frontier/destination.ts';
import type { Lease } from '../../frontier/entry.ts';
import { FetcherLine } from './control-server.ts';
import type { FetchNote } from '../../frontier/fetch-note.ts';
import type { Engine, EngineEvents } from '../../frontier/loop.ts';
import { RecentLinks } from '../../frontier/recent-links.ts';
import { ScopeKeeper, type ScopeSource } from '../scope/keeper.ts';
import type { ScopeSettings } from '../scope/settings.ts';
import type { FrontierStore } from '../../frontier/store.ts';
import { Patience } from './patience.ts';
import type { FilterNotice } from './protocol.ts';
import { startPipeline, type Shell } from './spawn.ts';
import { visitOf } from '../../frontier/visit.ts';

const CHECK_INTERVAL_MS = 15;
/** How long a pipeline that is told to stop may take to hand over what it has. */
const STOP_WAIT_MS = 1000;

interface Sent {
  lease: Lease;
  note?: FetchNote;
}

export class PipelineEngine implements Engine {
  readonly scope: ScopeKeeper;
  /** What the pipeline's stages have said of their scope, and the same once all have spoken. */
  private toldScope: ScopeSettings = {};
  private wholeScope?: ScopeSettings;
  /** By URL, which is all that a record is sure to bring back; one URL at two layers goes in two turns. */
  private readonly sent = new Map<string, Sent>();
  private waiting: Lease[] = [];
  private readonly fetchers: FetcherLine;
  private readonly recentLinks = new RecentLinks();
  /** What the pipeline's `extract` has said of its options, until that is checked. */
  private readonly extractions = new Set<string>();
  private readonly dedupeStates = new Set<string>();
  private running?: { shell: Shell; ended: Promise<void> };
  private problem?: Error;
  private readonly patience = new Patience();
  private readonly isRevisit: boolean;
  private isPaused = false;
  private isStopping = false;
  private readonly timer = setInterval(() => this.drainIfStuck(), CHECK_INTERVAL_MS);

  constructor(
    private readonly pipeline: { typed: string; script: string },
    private readonly output: { encode: Encoder['encode']; destination: Destination },
    private readonly events: EngineEvents,
    { store, ...run }: { store: FrontierStore } & Pick<ScopeSource, 'isRevisit' | 'warn'>,
  ) {
    this.isRevisit = run.isRevisit;
    this.scope = new ScopeKeeper(store, {
      ...run,
      current: () => this.wholeScope,
      pipeline: { text: pipeline.typed, ask: () => this.runEmpty() },
    });
    this.fetchers = new FetcherLine(
      (notes) => this.onReport(notes),
      (notice) => this.onNotice(notice),
      events.fail,
      run.isRevisit,
    );
  }

  submit(leases: Lease[]): void {
    this.waiting.push(...leases);
    this.feed();
  }

  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
  }

  isCapped(): boolean {
    return this.fetchers.isCapped;
  }

  waitingFor(): string | undefined {
    return (
      this.fetchers.waitingFor ??
      (this.running?.shell.stdin.writableEnded ? 'the pipeline to drain' : undefined)
    );
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.isStopping = true;
    this.isPaused = false;
    const { running } = this;
    running?.shell.stdin.end();
    // With every record back, the stages may take their time to finish; one of them may still fail.
    if (this.sent.size === 0) await running?.ended;
    this.fetchers.close();
    await Promise.race([running?.ended, setTimeout(STOP_WAIT_MS, undefined, { ref: false })]);
    running?.shell.stdout.destroy();
    running?.shell.kill();
  }

  async finish(): Promise<void> {
    for (const path of this.dedupeStates) await this.reviewDedupeState(path);
  }

  /** Stages tell their scope as they start. If one fails, that shows again once there is work. */
  private async runEmpty(): Promise<void> {
    const shell = startPipeline(this.pipeline.script, this.fetchers.path);
    shell.stdin.on('error', () => {}).end();
    shell.stdout.resume();
    await once(shell, 'exit');
    shell.stdout.destroy();
    this.wholeScope = this.toldScope;
  }

  private onReport(notes: FetchNote[]): void {
    this.patience.noteFetcher();
    for (const note of notes) {
      const sent = this.sent.get(note.url);
      if (!sent) continue;
      sent.note = note;
      if (!note.error) this.events.willRead(sent.lease).catch(this.events.fail);
    }
  }

  private async onNotice({ sendingOnce, extraction, dedupeState, scope }: FilterNotice): Promise<void> {
    const sending = this.sent.get(sendingOnce ?? '');
    if (sending) await this.events.willSendOnce(sending.lease);
    this.toldScope = { ...this.toldScope, ...scope };
    if (extraction !== undefined) this.extractions.add(extraction);
    if (dedupeState === undefined) return;
    this.dedupeStates.add(dedupeState);
    await this.reviewDedupeState(dedupeState);
  }

  private async reviewDedupeState(path: string): Promise<void> {
    const { keepWritten } = await import('../../stages/dedupe/state.ts');
    await keepWritten(path, this.events.findWritten);
  }

  private feed(): void {
    if (
      this.waiting.length === 0 ||
      this.isStopping ||
      this.problem ||
      this.running?.shell.stdin.writableEnded
    )
      return;
    const { shell } = (this.running ??= this.start());
    let lines = '';
    this.waiting = this.waiting.filter((lease) => {
      if (this.sent.has(lease.record.url)) return true;
      this.sent.set(lease.record.url, { lease });
      lines += `${jsonOf(lease.record)}\n`;
      return false;
    });
    shell.stdin.write(lines);
    this.patience.noteActivity();
  }

  private start(): { shell: Shell; ended: Promise<void> } {
    const shell = startPipeline(this.pipeline.script, this.fetchers.path);
    this.patience.noteStart();
    // A stage that stops reading is reported by its exit status.
    shell.stdin.on('error', () => {});
    const exited = once(shell, 'exit') as Promise<[number | null, string | null]>;
    const ended = Promise.all([exited, this.readBack(shell)]).then(
      ([[status, signal]]) => this.afterExit(status ?? signal!, shell.stdin.writableEnded),
      this.events.fail,
    );
    return { shell, ended };
  }

  private async readBack({ stdin, stdout }: Shell): Promise<void> {
    const refuse = (message: string): void => {
      this.problem ??= new InputError(message);
      stdin.end();
    };
    for await (const block of lineBlocks({ name: "the pipeline's output", chunks: stdout })) {
      // The fetcher's notes were sent before these records, but on another socket.
      await setImmediate();
      while (this.isPaused) await setTimeout(CHECK_INTERVAL_MS);
      if (this.extractions.size > 0) {
        this.output.destination.checkExtraction?.([...this.extractions].sort().join(' | '));
        this.extractions.clear();
      }
      parseLines(block, refuse, (line) => this.accept(recordOn(line)));
      if (!stdin.writableEnded) this.patience.noteUnaskedRecord();
      this.patience.noteActivity();
      this.feed();
    }
  }

  private accept(record: UrlRecord): void {
    if (this.problem) return;
    const sent = this.sent.get(record.url);
    if (!sent) {
      throw new InputError(
        `no record is due for ${quote(record.url, 200)}; a pipeline returns one for each URL, with its url unchanged (links needs --keep)`,
      );
    }
    const { note } = sent;
    // If the page were marked done, a run with the filter mended would still not follow its links.
    if (this.toldScope.links && !('links' in record) && !note?.error && !isFailure(record)) {
      throw new InputError(
        `${quote(record.url, 200)} came back without its links; a filter must keep url and links, or set links to [] to follow none`,
      );
    }
    this.sent.delete(record.url);
    this.wholeScope ??= this.toldScope;
    const recent = sent.lease.note.horizon === undefined ? this.recentLinks : undefined;
    const visit = note?.error
      ? note
      : { ...visitOf(record, this.output.encode, recent, note, this.isRevisit), ...note };
    this.events.deliver({ lease: sent.lease, visit });
  }

  private drainIfStuck(): void {
    const stdin = this.running?.shell.stdin;
    if (this.fetchers.isBusy || this.isPaused) this.patience.noteActivity();
    if (!stdin || stdin.writableEnded || this.sent.size === 0 || !this.patience.isUsedUp) return;
    this.patience.noteDrain();
    stdin.end();
  }

  private async afterExit(status: number | string, wasDrained: boolean): Promise<void> {
    await setImmediate();
    const isCutShort = this.isStopping && this.sent.size > 0;
    if (!isCutShort) this.problem = exitProblem(status, wasDrained || this.sent.size === 0) ?? this.problem;
    for (const { lease, note } of this.sent.values()) {
      if (note?.error) this.events.deliver({ lease, visit: note });
      else if (!isCutShort && !this.problem)
        this.events.deliver({ lease, visit: { url: lease.record.url, isDropped: true } });
    }
    this.sent.clear();
    this.running = undefined;
    if (this.problem) (isCrash(status) ? this.events.die : this.events.fail)(this.problem);
    else this.feed();
  }
}

function recordOn(line: string): UrlRecord {
  if (line === '{')
    throw new InputError('JSON spread over many lines; write a record on each line, as jq -c does');
  return urlRecord(line[0] === '{' ? parseRecord(line) : { url: line });
}

/** Whether a stage was ended by a signal such as running out of memory brings. bash adds 128 to its number. */
function isCrash(status: number | string): boolean {
  const names = ['SIGABRT', 'SIGBUS', 'SIGILL', 'SIGKILL', 'SIGSEGV', 'SIGTRAP'] as const;
  return names.some((name) => status === name || status === 128 + constants.signals[name]);
}

function exitProblem(status: number | string, wasDrained: boolean): Error | undefined {
  if (status === 0 && wasDrained) return undefined;
  const how = typeof status === 'string' ? `was killed by ${status}` : `failed with status ${status}`;
  const message = `the pipeline ${status === 0 ? 'ended before its input did' : how}; the URLs that it had are still todo`;
  return status === 75 ? new TryLaterError(message) : new InputError(message);
}
