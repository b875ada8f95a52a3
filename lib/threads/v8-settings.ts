/**
 * V8's settings for a command's process; the library leaves its caller's alone. They are those of Node 20, whose
 * optimising compiler otherwise takes a third of a short crawl's CPU time, on cores that the crawl needs.
 */

const settings: Record<string, { usual: number; ours: number }> = {
  'interrupt-budget': { usual: 67_584, ours: 600_000 },
  'max-inlined-bytecode-size-cumulative': { usual: 920, ours: 200 },
};
/** V8 refuses bytecode that was made under other settings, so they change only after the modules have loaded. */
const LOADING_MS = 40;

let isTuned = false;
let loadingThreads = 0;

function apply(): void {
  if (!isTuned) return;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  for (const [name, { usual, ours }] of Object.entries(settings))
    setFlagsFromString(`--${name}=${loadingThreads > 0 ? usual : ours}`);
}

export function tuneV8(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  setTimeout(() => {
    isTuned = true;
    apply();
  }, LOADING_MS).unref();
}

/** Collects garbage more often. On large pages that saves up to a third of the memory, for under a tenth more time. */
export function keepYoungHeapSmall(): void {
  settings['semi-space-growth-factor'] = { usual: 2, ours: 1 };
}

/** Call before starting a thread, and call the result when that has loaded its code. */
export function allowLoading(): () => void {
  loadingThreads++;
  apply();
  return () => {
    loadingThreads--;
    apply();
  };
}
