/** What every function of the library shares: its warnings, its signal, and its place in a chain of calls. */
import { gathered } from '../base/gather.ts';
import { withVisibleControls } from '../base/terminal.ts';
import { checkDepth, isWhole, replaceParts, scalarText } from '../records/exact-json.ts';
import { keepOrder, withOrderedJson } from '../records/order.ts';
import { refuseBadInput } from '../records/read/input.ts';
import type { JsonRecord } from '../records/types.ts';
import type { Messages } from '../stages/stage.ts';

export type Stream<Item> = Iterable<Item> | AsyncIterable<Item>;
/** A lone string is one item, not a list of characters. */
export type Items<Item> = string | Stream<string | Item>;

export interface CallOptions {
  signal?: AbortSignal;
  /** Told what a command would say on stderr. By default it goes to `process.emitWarning`. */
  onWarning?: (message: string) => void;
}

export interface Call extends Messages {
  signal: AbortSignal;
  /** The same object for all calls of a chain, by which they find what they share. */
  chain: object;
  /** Set where asking for the next batch marks the last as done, so that nothing may be read ahead. */
  isInStep: boolean;
}

/** What the result of a call tells the call that reads it. */
interface Upstream extends Pick<Call, 'chain' | 'isInStep'> {
  /** Undefined once the program has begun to read the records itself. */
  batches?: AsyncGenerator<object[]>;
  stop(reason?: unknown): Promise<unknown>;
}

const upstreams = new WeakMap<object, Upstream>();
const upstreamOf = (items: unknown): Upstream | undefined => upstreams.get(items as object);

export function warnerOf({ onWarning }: CallOptions): Messages['warn'] {
  return onWarning ?? ((message) => process.emitWarning(withVisibleControls(message), 'CrawlpipeWarning'));
}

/** The records of `work`, one at a time. When they end or are left, the call that gave `input` is stopped too. */
export function call<Item extends object>(
  input: unknown,
  options: CallOptions & { isInStep?: boolean },
  work: (call: Call) => AsyncIterable<object[]>,
): AsyncGenerator<Item> {
  const upstream = upstreamOf(input);
  const chain = upstream?.chain ?? {};
  if (input instanceof Object) chains.set(input, chain);
  const isInStep = Boolean(options.isInStep || upstream?.isInStep);
  const stopped = new AbortController();
  const stop = (reason?: unknown): Promise<unknown> => {
    stopped.abort(reason);
    return Promise.all([upstream?.stop(reason), batches.return(undefined)]);
  };

  const batches = (async function* () {
    const onAbort = (): void => void stop(options.signal!.reason).catch(() => {});
    options.signal?.throwIfAborted();
    options.signal?.addEventListener('abort', onAbort);
    try {
      yield* work({
        signal: stopped.signal,
        warn: warnerOf(options),
        onBadInput: refuseBadInput,
        chain,
        isInStep,
      });
    } finally {
      options.signal?.removeEventListener('abort', onAbort);
      await upstream?.stop();
    }
  })();
  async function* checked(): AsyncGenerator<object[]> {
    yield* batches;
    stopped.signal.throwIfAborted();
  }
  const self: Upstream = { chain, isInStep, batches: checked(), stop };
  const records = (async function* () {
    self.batches = undefined;
    for await (const batch of checked()) {
      const names = bigIntFields.get(chain);
      for (const record of batch as JsonRecord[])
        yield withOrderedJson(names ? withBigInts(record, names) : record) as Item;
    }
  })();
  upstreams.set(records, self);
  return records;
}

/** The chain that reads a program's stream, and the fields in which the program gave that chain a BigInt. */
const chains = new WeakMap<object, object>();
const bigIntFields = new WeakMap<object, Set<string>>();

/** JSON has no BigInt, so one travels as its digits. */
function asRecord(item: object, stream: object): JsonRecord {
  const record: JsonRecord = keepOrder({ ...item }, item);
  checkDepth(record);
  const chain = chains.get(stream) ?? stream;
  for (const name in record) {
    if (typeof record[name] === 'bigint')
      bigIntFields.set(chain, (bigIntFields.get(chain) ?? new Set<string>()).add(name));
  }
  return replaceParts(
    record,
    (part) => typeof part === 'bigint',
    (part) => (Number.isSafeInteger(Number(part)) ? Number(part) : JSON.rawJSON(String(part))),
  );
}

function withBigInts(record: JsonRecord, names: Set<string>): JsonRecord {
  const revived = { ...record };
  for (const name of names) {
    const digits = typeof record[name] === 'string' ? undefined : scalarText(record[name]);
    if (digits && isWhole(digits)) revived[name] = BigInt(digits);
  }
  return revived;
}

/** Checked copies of a program's records, in batches. A string stands for a record with that `field` alone. */
export async function* batchesOf<Item>(
  items: Items<object>,
  field: string,
  check: (record: JsonRecord) => Item,
): AsyncGenerator<Item[]> {
  const checked = (item: string | object): Item =>
    check(typeof item === 'string' ? { [field]: item } : asRecord(item, items as object));
  const batches = upstreamOf(items)?.batches;
  if (batches) for await (const batch of batches) yield batch.map(checked);
  else for await (const item of typeof items === 'string' ? [items] : items) yield [checked(item)];
}

/** A thread is sent about this many characters at once, as it is when a command reads a file. */
const BATCH_SIZE = 1 << 18;

/** The same, in batches that are worth sending to a thread. */
export function largeBatchesOf<Item extends JsonRecord>(
  items: Items<object>,
  check: (record: JsonRecord) => Item,
  { isInStep }: Call,
): AsyncIterable<Item[]> {
  const sizeOf = ({ body, body_base64, text }: JsonRecord): number =>
    100 + (((body ?? body_base64 ?? text) as string | undefined)?.length ?? 0);
  const batches = batchesOf(items, 'url', check);
  return isInStep ? batches : gathered(batches, sizeOf, BATCH_SIZE);
}
