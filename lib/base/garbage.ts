/** A page from this size on leaves hundreds of megabytes of copies behind. Few are so large. */
export const HUGE_BYTES = 10_000_000;

/** Frees what a huge page has left in this thread. V8 would let the heap grow to four times what is in use first. */
export async function collectAfter(bytes: number): Promise<void> {
  if (bytes < HUGE_BYTES) return;
  const session = new (await import('node:inspector/promises')).Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  session.disconnect();
}
