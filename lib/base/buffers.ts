import type { MessagePort } from 'node:worker_threads';

const WORTH_DISCARDING_BYTES = 1 << 14;

let closedPort: MessagePort | undefined;

/** The buffers of those views that have one to themselves, and so can give it away. */
export function ownBuffers(views: readonly Uint8Array[], minBytes = 1): ArrayBuffer[] {
  const whole = views.filter(({ length, buffer }) => length >= minBytes && length === buffer.byteLength);
  return whole.map(({ buffer }) => buffer as ArrayBuffer);
}

/** Frees large buffers now, by sending them nowhere. The collector would let tens of megabytes pile up first. */
export function discard(views: readonly Uint8Array[]): void {
  const buffers = ownBuffers(views, WORTH_DISCARDING_BYTES);
  if (buffers.length === 0) return;
  if (!closedPort) (closedPort = new MessageChannel().port1).close();
  closedPort.postMessage(undefined, buffers);
}
