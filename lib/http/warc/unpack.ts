/** Finds the bodies that must be archived unpacked, since a secret cannot be blanked in a compressed one. */
import { FailureError } from '../../records/failures.ts';
import type { Spool } from '../../store/temp-file.ts';
import { overlapOf } from '../rules/secrets.ts';
import { codingsOf, decodingInto } from '../wire/decode.ts';
import type { Exchange } from '../wire/exchange.ts';

/** A body is unpacked up to this size, or to so many times its own, which is more than gzip can achieve. */
const [MAX_BYTES, MAX_RATIO] = [64e6, 1100];

export interface Unpacked {
  spool: Spool;
  isWhole: boolean;
}

/**
 * What can be read of a compressed body that holds a secret, or that cannot be searched to its end. Some servers
 * compress though they were asked not to.
 */
export async function unpackedIfUnsafe(
  exchange: Exchange,
  openSpool: () => Spool,
): Promise<Unpacked | undefined> {
  const { status, headers } = exchange.head!;
  const { secrets, wire } = exchange.outgoing;
  const codings = secrets.length > 0 ? codingsOf(headers['content-encoding']) : [];
  if (codings.length === 0 || wire!.length === 0) return undefined;
  // A later part cannot be unpacked by itself, but can once it is joined to the others.
  if (status === 206 && !/^bytes\s+0-/i.test(String(headers['content-range'])))
    return { spool: openSpool(), isWhole: false };

  const overlap = overlapOf(secrets);
  let end: Buffer = Buffer.alloc(0);
  let hasSecret = false;
  const isWhole = await unpack(wire!, codings, (chunk) => {
    const bytes = Buffer.concat([end, chunk]);
    hasSecret ||= secrets.some((secret) => bytes.includes(secret));
    end = bytes.subarray(-overlap);
  });
  if (isWhole && !hasSecret) return undefined;
  const spool = openSpool();
  await unpack(wire!, codings, (chunk) => spool.write(chunk));
  return { spool, isWhole };
}

/** Returns whether `write` has had the whole body. */
async function unpack(wire: Spool, codings: string[], write: (chunk: Buffer) => void): Promise<boolean> {
  let room = Math.max(MAX_BYTES, MAX_RATIO * wire.length);
  function take(chunk: Buffer): void {
    if ((room -= chunk.length) < 0) throw new FailureError('too_large', 'the body has no end');
    write(chunk);
  }
  try {
    const sink = decodingInto({ write: take }, codings, () => {});
    for (const block of wire.blocks()) await sink.write(block);
    await sink.end!();
    return true;
  } catch (error) {
    if (error instanceof FailureError) return false;
    throw error;
  }
}
