/** Puts one of zlib's streams in front of a sink. */
import type { Transform } from 'node:stream';
import type * as Zlib from 'node:zlib';
import { codeOf, messageOf } from '../../base/errors.ts';
import { FailureError } from '../../records/failures.ts';
import type { BodySink } from '../types.ts';

export interface Sink extends BodySink {
  end?(): Promise<void> | void;
}

/** Loaded on first use. */
export const zlib = (): typeof Zlib => process.getBuiltinModule('node:zlib');

export function through(stream: Transform, next: Sink): Sink {
  const drained = (async () => {
    for await (const chunk of chunksOf(stream)) await next.write(chunk);
  })();
  // A write learns of the end from this, since a stream that has failed does not call back.
  let onDrained: ((outcome: Promise<void>) => void) | undefined;
  let isDrained = false;
  const notify = (): void => {
    isDrained = true;
    onDrained?.(drained);
  };
  drained.then(notify, notify);
  return {
    write: (chunk) =>
      isDrained
        ? drained
        : new Promise((resolve) => {
            onDrained = resolve;
            stream.write(chunk, (error) => resolve(error ? drained : undefined));
          }),
    async end() {
      stream.end();
      await drained;
      await next.end?.();
    },
  };
}

async function* chunksOf(stream: Transform): AsyncGenerator<Buffer> {
  try {
    yield* stream;
  } catch (error) {
    if (codeOf(error) === 'Z_BUF_ERROR')
      throw new FailureError('truncated', 'the compressed body is cut short');
    throw new FailureError('bad_encoding', `cannot decompress the body: ${messageOf(error)}`);
  }
}
