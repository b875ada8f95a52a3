/** Opens files and standard input as streams of bytes. */
import { createReadStream, fstatSync, statSync } from 'node:fs';
import { addAbortSignal, pipeline, Readable, type Transform } from 'node:stream';
import { InputError, reasonOf } from '../../base/errors.ts';

export interface InputContext {
  /** Told of each line or file that is passed over. Reading goes on. */
  onBadInput: (message: string) => void;
  /** Ends the input early, at a whole line. */
  signal?: AbortSignal;
}

export interface Input {
  /** For messages. Standard input has none. */
  name?: string;
  chunks: AsyncIterable<Buffer>;
}

/** The `onBadInput` for a file that is of no use unless it is read whole. */
export function refuseBadInput(message: string): never {
  throw new InputError(message);
}

const STDIN = 0;
/** Larger blocks are no faster, and their garbage takes more memory. */
const READ_SIZE = 1 << 18;

/** Reads each file in turn: standard input for `-` or for none. One that fails does not stop the others. */
export async function* readInputs<Item>(
  paths: readonly string[],
  { onBadInput, signal }: InputContext,
  read: (input: Input) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  for (const path of paths.length > 0 ? paths : ['-']) {
    const name = path === '-' ? undefined : path;
    try {
      const stream = openStream(path);
      if (signal) addAbortSignal(signal, stream);
      yield* read({ name, chunks: gunzipped(stream) });
    } catch (error) {
      if (signal?.aborted) return;
      if (error instanceof TypeError) throw error;
      onBadInput(error instanceof InputError ? error.message : `${name ?? 'stdin'}: ${reasonOf(error)}`);
    }
  }
}

/** Whether `readInputs` is known to give fewer bytes than this, which of a pipe or a `.gz` file it is not. */
export function areInputsUnder(paths: readonly string[], bytes: number): boolean {
  let sum = 0;
  try {
    return (paths.length > 0 ? paths : ['-']).every((path) => {
      const stats = path === '-' ? fstatSync(STDIN) : statSync(path);
      return stats.isFile() && !path.endsWith('.gz') && (sum += stats.size) < bytes;
    });
  } catch {
    // Reading the file will say what is wrong with it.
    return false;
  }
}

function openStream(path: string): Readable {
  if (path !== '-') return createReadStream(path, { highWaterMark: READ_SIZE });
  const isFile = fstatSync(STDIN).isFile();
  return isFile
    ? createReadStream('', { fd: STDIN, highWaterMark: READ_SIZE, autoClose: false })
    : process.stdin;
}

/** The first bytes of a stream, read until `isEnough` or its end, and the whole stream again. */
export async function peek(
  chunks: AsyncIterable<Buffer>,
  isEnough: (head: Buffer) => boolean,
): Promise<[head: Buffer, chunks: AsyncIterable<Buffer>]> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head: Buffer = Buffer.alloc(0);
  while (!isEnough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head = head.length === 0 ? next.value : Buffer.concat([head, next.value]);
  }
  async function* again(): AsyncGenerator<Buffer> {
    if (head.length > 0) yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [head, again()];
}

async function* gunzipped(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  const [head, chunks] = await peek(source, (bytes) => bytes.length >= 2 || bytes[0] === 0x0a);
  if (head[0] !== 0x1f || head[1] !== 0x8b) {
    yield* chunks;
    return;
  }
  const { createGunzip } = await import('node:zlib');
  const gunzip = createGunzip({ chunkSize: READ_SIZE });
  try {
    yield* through(chunks, gunzip);
  } catch (error) {
    // A failed stream holds back what it had unpacked before the damage.
    for (let rest; (rest = gunzip.read() as Buffer | null);) yield rest;
    throw error;
  }
}

/** Text as UTF-8 without a byte order mark. Excel and PowerShell write UTF-16, always with one. */
export async function* asUtf8(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  const [head, chunks] = await peek(source, (bytes) => bytes.length > 0);
  if (!(head[0]! >= 0xef)) {
    yield* chunks;
    return;
  }
  const { DecodeStream } = await import('encoding-sniffer');
  const decoder = new DecodeStream({ defaultEncoding: 'utf-8', maxBytes: 3 });
  for await (const text of through<string>(chunks, decoder)) yield Buffer.from(text);
}

/** Pipes chunks through a stream. An error on either side is thrown to whoever reads the result. */
export function through<Item = Buffer>(
  chunks: AsyncIterable<Buffer>,
  stream: Transform,
): AsyncIterable<Item> {
  return pipeline(Readable.from(chunks, { objectMode: false }), stream, () => {});
}
