/** What `crawl` and `frontier` share: their options, their output, and what they say of a run. */
import { isatty } from 'node:tty';
import { UsageError } from '../base/errors.ts';
import { FileDestination, type Destination } from '../frontier/destination.ts';
import type { Loop } from '../frontier/loop.ts';
import { withFrontier } from '../frontier/open.ts';
import { adviceOnRefusal, outSettingName } from '../frontier/out-name.ts';
import type { FrontierStore } from '../frontier/store.ts';
import { warningsOf, type Tally } from '../frontier/tally.ts';
import { isTable } from '../records/write/encode.ts';
import { isPostgres } from '../store/address.ts';
import { OutFile } from '../store/out-file.ts';
import { setAsideIfDamaged } from '../store/sqlite.ts';
import { DEFAULT_TRAP_DEPTH } from '../url/traps.ts';
import type { Context } from './command.ts';
import { duration, flag, integer, localPath } from './options/kinds.ts';
import type { Report } from './report.ts';

export const loopOptions = {
  out: localPath('FILE', 'Append records to this file, each exactly once however the run is stopped.'),
  restart: flag(
    'Empty the output file and visit every URL again, once a first page has come through. The old file is kept as FILE.old.',
  ),
  maxPages: integer('Stop after writing N pages in this run.'),
  revisit: duration(
    'Bring the output up to date: look for new pages, and visit again those that are older than this.',
  ),
  trapDepth: {
    ...integer(
      'Give up a chain of links that only change the query after N steps, any other after ten times N; 0 follows all.',
    ),
    fallback: String(DEFAULT_TRAP_DEPTH),
  },
};

type LoopContext = Pick<Context, 'output' | 'signal' | 'warn'> & {
  options: { out?: string; restart: boolean };
};

export interface FrontierUse {
  location: string | undefined;
  create?: boolean;
  /** Whether to begin a run: a file's only one, or one of a server's workers. */
  isRun: boolean;
  /** What `--restart` does to the frontier. */
  restart: (store: FrontierStore) => Promise<unknown>;
}

/**
 * Opens a frontier and the place for its records, `--out` or stdout, for the length of `work`. With `--restart`,
 * `work` must call `empty` before it writes, and does so when it has checked all that it can.
 */
export async function withFrontierAndOutput(
  { options: { out, restart }, output, signal, warn }: LoopContext,
  use: FrontierUse,
  work: (store: FrontierStore, destination: Destination, empty?: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const { location } = use;
  if (location !== undefined && isTable(output.asked.format) && !output.asked.fields) {
    throw new UsageError(
      `--format ${output.asked.format} needs --fields here, since rows are written as they come`,
    );
  }
  using file = out === undefined ? undefined : await OutFile.open(out, adviceOnRefusal(out, location!));
  if (restart && use.create && location !== undefined && !isPostgres(location))
    await setAsideIfDamaged(location, location === `${out}.state`);
  async function write(lines: string): Promise<undefined> {
    await output.writeEncoded(lines);
    await output.flush();
  }
  await withFrontier(location, { ...use, signal }, async (store) => {
    if (use.isRun) await store.beginRun();
    const inFile =
      file && (await FileDestination.create(file, store, outSettingName(out!, location!), output.asked));
    let isInUse = !restart;
    async function empty(): Promise<void> {
      await use.restart(store);
      await inFile?.empty();
      isInUse = true;
    }
    if (!restart) await inFile?.resume(warn);
    await work(store, inFile ?? { encoding: output.encoding, write }, restart ? empty : undefined);
    if (isInUse) await inFile?.finish();
  });
}

/** Runs a loop with a progress line, and sums it up however it ends. */
export async function runLoop(loop: Loop, report: Report): Promise<void> {
  const { tally, engine } = loop;
  const startedAt = performance.now();
  report.showProgress(() => {
    const failed = [...tally.failures.values()].reduce((sum, count) => sum + count, 0);
    const rate = ((1000 * tally.done) / (performance.now() - startedAt)).toFixed(1);
    const waitingFor = engine.waitingFor();
    return `${tally.done} done, ${tally.queued} queued, ${failed} failed, ${rate} pages a second${waitingFor ? `; waiting for ${waitingFor}` : ''}`;
  });
  try {
    await loop.run();
    const skipped = report.quiet ? undefined : await loop.describeSkipped(isatty(2));
    if (skipped) report.warn(skipped);
  } finally {
    sumUp(tally, report);
  }
}

export function sumUp(tally: Tally, report: Report): void {
  for (const line of warningsOf(tally)) report.warn(line);
  for (const [code, count] of tally.failures) report.countFailure(code, count);
  if (tally.hasWorkLeft) report.workLeft();
}
