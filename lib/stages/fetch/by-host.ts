/** Feeds the door from a stream of URLs, so that hosts run side by side whatever the order of the input. */
import { Queue } from '../../base/queue.ts';
import type { Reservation } from '../../http/memory.ts';
import type { Door } from '../../http/types.ts';
import { hostOf } from '../../url/key.ts';
import { parseOwn } from '../../records/exact-json.ts';
import { jsonOf } from '../../records/order.ts';

const READ_AHEAD_ITEMS = 1_100_000;
const READ_AHEAD_CHARACTERS = 500_000_000;
/** Hosts beyond these wait in the order of the input, at no cost beyond their text. */
const MAX_ACTIVE_HOSTS = 4096;
/** No new work starts while this many results wait to be taken. */
const MAX_RESULTS = 64;

/** When the door's time is up, an input that stays open is left after this many silent seconds. */
const MAX_SILENT_SECONDS = 3;

export type Batches<Item> = AsyncIterable<readonly Item[]> | Iterable<readonly Item[]>;

interface Host {
  key: string;
  waiting: Queue<string>;
  running: number;
  isReady: boolean;
}

/**
 * Calls `work` for each item, a few at a time for each host, and yields the results as they come. Items wait as
 * JSON, so `work` gets a copy. While the caller does not take results, the door is paused. An item's reservation
 * lasts until the caller has dealt with its result.
 */
export async function* forEachByHost<Item extends { url: string }, Result>(
  batches: Batches<Item>,
  door: Door,
  work: (item: Item, reservation: Reservation) => Promise<Result>,
): AsyncGenerator<Result[], void> {
  const backlog = new Backlog<Item>(door.window);
  const results: Result[] = [];
  const reservations: Reservation[] = [];
  let failed: { error: unknown } | undefined;
  let unreadable: { error: unknown } | undefined;
  let [isReading, isTaking, isOver] = [true, true, false];
  let [silentSeconds, startedThisTurn] = [0, 0];
  let wakeTaker: (() => void) | undefined;
  let wakeReader: (() => void) | undefined;

  function advance(): void {
    while (!failed && !isOver && results.length < MAX_RESULTS) {
      const next = startedThisTurn < MAX_RESULTS && backlog.take();
      if (!next) break;
      // Cache hits do not wait at the door, so thousands started together would all be in memory.
      if (startedThisTurn++ === 0) setImmediate(nextTurn);
      void run(...next);
    }
    if (!backlog.isFull) wakeReader?.();
    // Waiting for the end of this turn of the event loop gathers its results into one batch.
    if (wakeTaker) setImmediate(wakeTaker);
    wakeTaker = undefined;
  }

  function nextTurn(): void {
    startedThisTurn = 0;
    advance();
  }

  async function run(item: Item, host: Host): Promise<void> {
    try {
      const reservation = door.reserve();
      const result = await work(item, reservation);
      results.push(result);
      reservations.push(reservation);
      if (!isTaking && !isOver) door.setPaused(true);
    } catch (error) {
      failed ??= { error };
    }
    backlog.finish(host);
    advance();
  }

  async function read(): Promise<void> {
    try {
      for await (const batch of batches) {
        silentSeconds = 0;
        for (const item of batch) backlog.add(item);
        advance();
        if (backlog.isFull) await new Promise<void>((resolve) => (wakeReader = resolve));
        if (isOver) break;
      }
    } catch (error) {
      unreadable = { error };
    }
    isReading = false;
    advance();
  }

  const onAbort = (): void => {
    failed ??= { error: door.signal?.reason };
    advance();
  };
  door.signal?.addEventListener('abort', onAbort);
  const watchInput = setInterval(() => {
    if (!backlog.isDone || !door.status().isTimeUp || ++silentSeconds < MAX_SILENT_SECONDS) return;
    isReading = false;
    advance();
  }, 1000).unref();
  void read();
  try {
    while (results.length > 0 || (!failed && (isReading || !backlog.isDone))) {
      if (results.length === 0) {
        await new Promise<void>((resolve) => (wakeTaker = resolve));
        continue;
      }
      const taken = reservations.splice(0);
      isTaking = false;
      yield results.splice(0);
      for (const reservation of taken) reservation.release();
      isTaking = true;
      door.setPaused(false);
      advance();
    }
    const problem = failed ?? unreadable;
    if (problem) throw problem.error;
  } finally {
    isOver = true;
    clearInterval(watchInput);
    door.signal?.removeEventListener('abort', onAbort);
    door.setPaused(false);
    wakeReader?.();
  }
}

/** The items that were read ahead, as text, handed out in turns between hosts. */
class Backlog<Item extends { url: string }> {
  private readonly unsorted = new Queue<string>();
  private readonly hosts = new Map<string, Host>();
  private readonly ready = new Queue<Host>();
  private items = 0;
  private characters = 0;

  constructor(private readonly window: number) {}

  get isFull(): boolean {
    return this.items >= READ_AHEAD_ITEMS || this.characters >= READ_AHEAD_CHARACTERS;
  }

  get isDone(): boolean {
    return this.items === 0 && this.hosts.size === 0;
  }

  add(item: Item): void {
    const text = Object.keys(item).length === 1 && item.url[0] !== '{' ? item.url : jsonOf(item);
    this.items++;
    this.characters += text.length;
    if (this.unsorted.length > 0 || this.hosts.size >= MAX_ACTIVE_HOSTS) this.unsorted.push(text);
    else this.sort(text, item.url);
  }

  take(): [Item, Host] | undefined {
    while (this.unsorted.length > 0 && this.hosts.size < MAX_ACTIVE_HOSTS) {
      const text = this.unsorted.shift()!;
      this.sort(text, this.unpack(text).url);
    }
    const host = this.ready.shift();
    if (!host) return undefined;
    const text = host.waiting.shift()!;
    this.items--;
    this.characters -= text.length;
    host.running++;
    host.isReady = false;
    this.offer(host);
    return [this.unpack(text), host];
  }

  finish(host: Host): void {
    if (--host.running === 0 && host.waiting.length === 0) this.hosts.delete(host.key);
    else this.offer(host);
  }

  private unpack(text: string): Item {
    return text[0] === '{' ? parseOwn(text) : ({ url: text } as Item);
  }

  private sort(text: string, url: string): void {
    const key = hostOf(url);
    let host = this.hosts.get(key);
    if (!host) this.hosts.set(key, (host = { key, waiting: new Queue(), running: 0, isReady: false }));
    host.waiting.push(text);
    this.offer(host);
  }

  private offer(host: Host): void {
    if (host.isReady || host.waiting.length === 0 || host.running >= this.window) return;
    host.isReady = true;
    this.ready.push(host);
  }
}
