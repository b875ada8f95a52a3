/** A page from this size on leaves hundreds of megabytes of copies behind. Few are so large. */
export const HUGE_BYTES = 10_000_000;

/** Frees what huge pages have left. V8 would let the heap grow to four times what is in use first. */
export function collectAfter(bytes: number): void {
  if (bytes < HUGE_BYTES) return;
  const session = new (process.getBuiltinModule('node:inspector').Session)();
  session.connect();
  session.post('HeapProfiler.collectGarbage', () => setImmediate(() => session.disconnect()));
}
