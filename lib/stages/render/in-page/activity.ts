/** Watches what a page has under way, to tell when it has settled. Times are by the page's own clock. */

/** A page has settled when its content has not changed for this long. */
const QUIET_MS = 2000;
/** A shorter timer has fired by the time that the page is quiet. */
const MIN_LATE_TIMER_MS = 1000;
/** A longer timer is one that logs out or reloads, and brings no content. */
const MAX_LATE_TIMER_MS = 25_000;
const FRAME_MS = 16;
/** How many times running a page counts as working: after a worker or a database was heard of, and after a worker was asked. */
const CHECKS_AFTER_EVENT = 4;
const CHECKS_FOR_ANSWER = 60;

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Calls `after` with the result and the arguments of each call of a method. */
export function spyOn(
  owner: object | undefined,
  name: string,
  after: (result: unknown, args: unknown[]) => void,
): void {
  const methods = owner as Record<string, Method> | undefined;
  if (!methods?.[name]) return;
  methods[name] = new Proxy(methods[name], {
    apply(method, self, args: unknown[]) {
      const result = method.apply(self, args);
      after(result, args);
      return result;
    },
  });
}

export class Activity {
  /** It has started a worker or opened a database, which may outlast it. */
  hasLeftTraces = false;
  private changedAt = 0;
  private drawnAt = 0;
  private checksLeft = 0;
  private promises = 0;
  private watchesLayout = false;
  private readonly lateTimers = new Map<unknown, number>();
  private readonly now = performance.now.bind(performance);
  private readonly realFrame = requestAnimationFrame.bind(window);
  private readonly changes = new MutationObserver(() => this.wake());

  constructor() {
    this.watch(document);
    this.putFramesOnClock();
    this.watchTimers();
    this.watchRealWork();
    for (const { prototype } of [IntersectionObserver, ResizeObserver])
      spyOn(prototype, 'observe', () => ([this.watchesLayout, this.drawnAt] = [true, 0]));
  }

  /** The page is given its quiet time again, to answer a click or a scroll. */
  wake(): void {
    this.changedAt = this.now();
  }

  watch(root: Node): void {
    this.changes.observe(root, { subtree: true, childList: true, characterData: true });
  }

  /** Whether the page has changed since observers of its layout were last told of it. */
  get needsDrawing(): boolean {
    return this.watchesLayout && this.drawnAt <= this.changedAt;
  }

  /** Only when the browser draws does it look for news for such observers. They get it when the clock next runs. */
  async draw(): Promise<void> {
    this.drawnAt = this.now();
    for (let frame = 0; frame < 2; frame++) await new Promise(this.realFrame);
  }

  isWorking(): boolean {
    return this.promises > 0 || this.checksLeft-- > 0;
  }

  isBusy(): boolean {
    const now = this.now();
    for (const [id, due] of this.lateTimers) if (due < now) this.lateTimers.delete(id);
    return document.readyState !== 'complete' || this.lateTimers.size > 0 || now - this.changedAt < QUIET_MS;
  }

  /** The browser draws in real time, of which a page gets next to none. */
  private putFramesOnClock(): void {
    const [start, cancel] = [setTimeout.bind(window), clearTimeout.bind(window)];
    window.requestAnimationFrame = (callback) => start(() => callback(this.now()), FRAME_MS);
    window.requestIdleCallback = (callback) => {
      let left = 50;
      return start(() => callback({ didTimeout: false, timeRemaining: () => Math.max(left--, 0) }), 1);
    };
    window.cancelAnimationFrame = window.cancelIdleCallback = cancel;
  }

  private watchTimers(): void {
    spyOn(window, 'setTimeout', (id, [, delay]) => {
      const ms = Number(delay);
      if (ms >= MIN_LATE_TIMER_MS && ms <= MAX_LATE_TIMER_MS) this.lateTimers.set(id, this.now() + ms);
    });
    spyOn(window, 'clearTimeout', (_, [id]) => this.lateTimers.delete(id));
  }

  private watchRealWork(): void {
    const expect = (checks: number): void => {
      this.hasLeftTraces = true;
      this.checksLeft = checks;
    };
    window.Worker = new Proxy(Worker, {
      construct(target, args, newTarget) {
        const worker = Reflect.construct(target, args, newTarget) as Worker;
        expect(CHECKS_FOR_ANSWER);
        for (const type of ['message', 'error'])
          worker.addEventListener(type, () => expect(CHECKS_AFTER_EVENT));
        return worker;
      },
    });
    spyOn(Worker.prototype, 'postMessage', () => expect(CHECKS_FOR_ANSWER));
    const useDatabase = (): void => expect(Math.max(this.checksLeft, CHECKS_AFTER_EVENT));
    spyOn(IDBFactory.prototype, 'open', useDatabase);
    spyOn(IDBDatabase.prototype, 'transaction', useDatabase);

    const slowMethods: [object | undefined, string][] = [
      [WebAssembly, 'compile compileStreaming instantiate instantiateStreaming'],
      [window.SubtleCrypto?.prototype, 'decrypt deriveBits deriveKey digest importKey sign verify'],
      [Blob.prototype, 'arrayBuffer bytes text'],
      [Response.prototype, 'arrayBuffer blob bytes json text'],
    ];
    const count = (promise: unknown): void => {
      const end = (): number => this.promises--;
      this.promises++;
      (promise as Promise<unknown>).then(end, end);
    };
    for (const [owner, names] of slowMethods) for (const name of names.split(' ')) spyOn(owner, name, count);
  }
}
