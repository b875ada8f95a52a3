import { quote, UsageError } from '../lib/base/errors.ts';
import { addUrls, checkedForAdding } from '../lib/frontier/add.ts';
import { Loop, type EngineEvents } from '../lib/frontier/loop.ts';
import { withFrontier } from '../lib/frontier/open.ts';
import { hasRender, RENDERS_VARIABLE } from '../lib/run/shell/shared-cookies.ts';
import { fused } from '../lib/cli/fuse.ts';
import { PipelineEngine } from '../lib/run/shell/engine.ts';
import { firstUrlsOf, listUrls, markDone, retryUrls, statusOf, takeUrls } from '../lib/frontier/plumbing.ts';
import { countSkipped } from '../lib/frontier/skipped-counts.ts';
import { STATES, type FrontierStore, type State } from '../lib/frontier/store.ts';
import { stateDirFor } from '../lib/http/hosts/store.ts';
import { SEEN_SERVER_VARIABLE, stateServer } from '../lib/store/address.ts';
import { createEncoder } from '../lib/records/write/encode.ts';
import { refuseBadInput } from '../lib/records/read/input.ts';
import { emptyTally } from '../lib/frontier/tally.ts';
import { readUrls, urlsFromOperands } from '../lib/records/read/lists.ts';
import { checkSpecsOf } from '../lib/run/shell/check-specs.ts';
import { defineCommand, type Context } from '../lib/cli/command.ts';
import { loopOptions, runLoop, sumUp, withFrontierAndOutput } from '../lib/cli/loop.ts';
import {
  choice,
  duration,
  flag,
  flagName,
  integer,
  text,
  under,
  withDefault,
} from '../lib/cli/options/kinds.ts';
import { unknownName } from '../lib/base/unknown-name.ts';

const frontierOptions = {
  ...under('run', {
    ...loopOptions,
    verbose: flag('Have the fetchers name each URL on stderr as it is visited.'),
  }),
  ...under('take', {
    limit: withDefault(100, integer('How many URLs to hand out at most.', 1)),
    lease: withDefault('1h', duration('How long they may stay out before they are todo again.')),
  }),
  ...under('status', {
    check: flag('Exit with 75 if work is left.'),
    failures: flag('List the failures.'),
    skipped: flag('Count the links not followed and the pages not written, by reason.'),
    list: choice(STATES, 'List the URLs in this state.'),
  }),
  ...under('retry', { code: text('CODE', 'Queue only the failures with this code.') }),
};

type FrontierContext = Context<typeof frontierOptions>;

interface Action {
  options: string[];
  /** How many operands may follow DB. */
  maxOperands: number;
  run(context: FrontierContext, location: string, operands: string[]): Promise<void>;
}

const ACTIONS: Record<string, Action> = {
  add: {
    options: [],
    maxOperands: Infinity,
    run: (context, location, urls) =>
      withFrontier(location, { create: true, signal: context.signal }, async (store) => {
        await addUrls(store, checkedForAdding(urlsFromOperands(urls, context), context.warn), (record) =>
          context.onBadInput(`not a web address: ${quote(record.url)}`),
        );
      }),
  },
  run: {
    options: [...Object.keys(loopOptions), 'verbose'],
    maxOperands: 1,
    async run(context, location, [pipeline]) {
      if (!pipeline?.trim())
        throw new UsageError(
          "run needs a pipeline, such as 'fetch-polite | links --keep --same-host | extract'",
        );
      await checkSpecsOf(pipeline);
      const { options, signal, report } = context;
      if (options.verbose) process.env.CRAWLPIPE_VERBOSE = '1';
      await withFrontierAndOutput(
        context,
        { location, isRun: true, restart },
        async (store, destination, empty) => {
          shareServer(location);
          if (hasRender(pipeline)) {
            process.env[RENDERS_VARIABLE] = '1';
            await store.requeue({ state: 'failed', code: 'needs_javascript' });
          }
          const { encode } = await createEncoder(destination.encoding);
          const createEngine = (events: EngineEvents): PipelineEngine =>
            new PipelineEngine(
              { typed: pipeline, script: fused(pipeline) },
              { encode, destination },
              events,
              {
                store,
                isRevisit: options.revisit !== undefined,
                warn: context.warn,
              },
            );
          const first = empty && { urls: await firstUrlsOf(store), apply: empty };
          await runLoop(new Loop(store, destination, createEngine, { ...options, signal }, first), report);
        },
      );
    },
  },
  take: {
    options: ['limit', 'lease'],
    maxOperands: 0,
    run: ({ options, output, report, signal }, location) =>
      withFrontier(location, { signal }, async (store) => {
        const tally = emptyTally();
        for await (const records of takeUrls(store, options.limit, options.lease, tally))
          await output.write(records);
        sumUp(tally, report);
      }),
  },
  done: {
    options: ['out', 'restart'],
    maxOperands: Infinity,
    run: (context, location, files) =>
      withFrontierAndOutput(
        context,
        { location, isRun: false, restart },
        async (store, destination, empty) => {
          const batches = readUrls(files, empty ? { ...context, onBadInput: refuseBadInput } : context);
          sumUp(await markDone(store, destination, batches, empty), context.report);
        },
      ),
  },
  status: {
    options: ['check', 'failures', 'list', 'skipped'],
    maxOperands: 0,
    run: ({ options, output, report, signal }, location) =>
      withFrontier(location, { signal }, async (store) => {
        const status = await statusOf(store);
        const listed: State[] | undefined = options.failures
          ? ['retryable', 'failed']
          : options.list && [options.list];
        if (options.skipped) {
          if (listed) throw new UsageError('--skipped does not go with --failures or --list');
          output.asked.mainField = 'reason';
          await output.write(await countSkipped(store));
        } else if (listed) for await (const records of listUrls(store, listed)) await output.write(records);
        else {
          output.asked.mainField = 'todo';
          await output.write([status]);
        }
        if (options.check && status.todo + status.taken + status.retryable > 0) report.workLeft();
      }),
  },
  retry: {
    options: ['code'],
    maxOperands: 0,
    run: ({ options, output, signal }, location) =>
      withFrontier(location, { signal }, async (store) => {
        output.asked.mainField = 'requeued';
        await output.write([{ requeued: await retryUrls(store, options.code) }]);
      }),
  },
  move: {
    options: [],
    maxOperands: 1,
    async run({ output, signal }, location, [url = '']) {
      const { moveFrontier } = await import('../lib/frontier/move.ts');
      const stateDir = process.env.CRAWLPIPE_STATE_DIR || undefined;
      output.asked.mainField = 'moved';
      await output.write([{ moved: await moveFrontier(location, url, { stateDir, signal }) }]);
    },
  },
};

/** Tells a pipeline's fetchers of the frontier's server. The environment, unlike a command line, hides a password. */
function shareServer(location: string): void {
  const server = stateServer(location);
  if (!server) return;
  process.env.CRAWLPIPE_STATE_DIR = stateDirFor(location, process.env.CRAWLPIPE_STATE_DIR);
  process.env[SEEN_SERVER_VARIABLE] = server.name;
}

async function runAction(context: FrontierContext): Promise<void> {
  const [name, location, ...operands] = context.operands;
  if (name === undefined) throw new UsageError(`name an action: ${Object.keys(ACTIONS).join(', ')}`);
  if (!Object.hasOwn(ACTIONS, name)) throw unknownName('action', name, Object.keys(ACTIONS));
  const action = ACTIONS[name]!;
  if (!location) throw new UsageError(`${name} needs the frontier's file or URL`);
  if (operands.length > action.maxOperands) {
    throw new UsageError(
      `unexpected ${quote(operands[action.maxOperands]!)}${name === 'run' ? '; put the pipeline in quotes' : ''}`,
    );
  }
  const stray = [...context.given].find((key) => key in frontierOptions && !action.options.includes(key));
  if (stray) throw new UsageError(`--${flagName(stray)} does not go with ${name}`);
  await action.run(context, location, operands);
}

/** The start URLs are in the frontier alone, so its rows must stay. */
function restart(store: FrontierStore): Promise<void> {
  return store.reset();
}

export default defineCommand({
  name: 'frontier',
  usage: [
    'add DB [URL]...',
    "run DB [--out FILE] [OPTION]... 'PIPELINE'",
    'take DB [--limit N] [--lease TIME]',
    'done DB [--out FILE] [FILE]...',
    'status DB [--check] [--failures | --skipped | --list STATE]',
    'retry DB [--code CODE]',
    'move DB postgres://USER@HOST/NAME',
  ],
  description: `Keeps a crawl's URLs, those to do and those that are done, in one file, DB, and runs a pipeline of your own on each.

    add queues URLs, each once. run feeds them to a shell pipeline, reads one record back for each, writes it, and
    queues its links, until none is left; take and done are those two steps apart. status counts or lists the URLs,
    and retry queues again those that failed or were dropped. Memory does not grow with the number of URLs.

    With a postgres:// URL as DB, runs on any number of machines share the work; move takes a file there.`,
  examples: [
    'echo https://example.org/ | frontier add site.db',
    "frontier run site.db --out corpus.ndjson 'fetch-polite | links --keep --same-host | extract'",
    'frontier status site.db --failures',
  ],
  mainField: 'url',
  options: frontierOptions,
  run: runAction,
});
