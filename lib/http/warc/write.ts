/** Keeps every exchange in a WARC 1.1 file. */
import { createHash, randomUUID, type Hash } from 'node:crypto';
import { createReadStream, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip, gunzipSync, gzipSync } from 'node:zlib';
import manifest from '../../../package.json' with { type: 'json' };
import { InputError, reasonOf } from '../../base/errors.ts';
import { appendWhole } from '../../store/shared-file.ts';
import { Spool } from '../../store/temp-file.ts';
import { targetOf } from '../hop.ts';
import { blankBytes, blankText, isSecretHeader, overlapOf } from '../rules/secrets.ts';
import type { Exchange } from '../wire/exchange.ts';
import { unpackedIfUnsafe, type Unpacked } from './unpack.ts';

type Fields = Record<string, string | undefined>;

export interface Archive {
  /** Holds a response's body until `write`. */
  openSpool(): Spool;
  /** Resolves when the exchange is in the file. `openHeaders` are the request's that hold no secret. */
  write(exchange: Exchange, openHeaders: Record<string, string>, hasSecretBody?: boolean): Promise<void>;
}

const RECORD_END = Buffer.from('\r\n\r\n');
/** Below this, a stream and another thread cost more than compressing does. */
const SMALL_BYTES = 1 << 18;

export async function openArchive(name: string): Promise<Archive> {
  const isZipped = /\.gz$/i.test(name);
  const explain = (error: unknown): never => {
    throw new InputError(`cannot write the archive ${JSON.stringify(name)}: ${reasonOf(error)}`);
  };
  await checkExisting(name, isZipped).catch(explain);
  const path = existsSync(name) ? realpathSync(name) : name;
  const openSpool = (): Spool => new Spool(dirname(path));

  async function pack(spool: Spool, record: Iterable<Buffer>, length: number): Promise<void> {
    if (!isZipped) for (const block of record) spool.write(block);
    else if (length < SMALL_BYTES) spool.write(gzipSync(Buffer.concat([...record])));
    else {
      await pipeline(record, createGzip({ chunkSize: 1 << 16 }), async (blocks) => {
        for await (const block of blocks) spool.write(block as Buffer);
      });
    }
  }

  // Taking the lock costs more than writing a page, so exchanges that are ready together share one append.
  let batch: { spools: Spool[]; written: Promise<void> } | undefined;
  function append(spool: Spool): Promise<void> {
    const spools = batch?.spools ?? [];
    spools.push(spool);
    batch ??= {
      spools,
      written: new Promise(setImmediate).then(() =>
        appendWhole(path, function* () {
          batch = undefined;
          for (const ready of spools) yield* ready.blocks();
        }),
      ),
    };
    return batch.written;
  }

  async function add(records: WarcRecord[]): Promise<void> {
    const spool = openSpool();
    try {
      for (const record of records) await pack(spool, ...serialize(record));
      await append(spool);
    } catch (error) {
      explain(error);
    } finally {
      spool.close();
    }
  }

  await add([infoRecord()]);
  return {
    openSpool,
    async write(exchange, openHeaders, hasSecretBody) {
      const unpacked = await unpackedIfUnsafe(exchange, openSpool).catch(explain);
      try {
        await add(recordsOf(exchange, unpacked, openHeaders, hasSecretBody));
      } finally {
        unpacked?.spool.close();
      }
    },
  };
}

async function checkExisting(path: string, isZipped: boolean): Promise<void> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  if (!stats.isFile()) throw new Error('not a regular file');
  const start = Buffer.concat((await createReadStream(path, { end: 1023 }).toArray()) as Buffer[]);
  const text = isZipped && start.length > 0 ? unzipStart(start) : start.toString('latin1');
  if (!'WARC/'.startsWith(text.slice(0, 5)))
    throw new Error(`it exists, and is not a ${isZipped ? 'gzipped' : 'plain'} WARC file`);
}

function unzipStart(start: Buffer): string {
  return start[0] === 0x1f
    ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }).toString('latin1')
    : '?';
}

interface WarcRecord {
  fields: Fields;
  /** The HTTP head, as latin1. */
  head: string;
  body: () => Iterable<Buffer>;
}

const newId = (): string => `<urn:uuid:${randomUUID()}>`;

function infoRecord(): WarcRecord {
  return {
    fields: {
      'WARC-Type': 'warcinfo',
      'WARC-Record-ID': newId(),
      'WARC-Date': new Date().toISOString(),
      'Content-Type': 'application/warc-fields',
    },
    head: '',
    body: () => [Buffer.from(`software: crawlpipe/${manifest.version}\r\nformat: WARC File Format 1.1\r\n`)],
  };
}

function recordsOf(
  exchange: Exchange,
  unpacked: Unpacked | undefined,
  openHeaders: Record<string, string>,
  hasSecretBody = false,
): WarcRecord[] {
  const { url, method, body, secrets, wire } = exchange.outgoing;
  const { status, ip, fetchedAt } = exchange.head!;
  const headOf = (firstLine: string, headers: [string, string][]): string =>
    blankText([firstLine, ...headers.map((header) => header.join(': ')), '\r\n'].join('\r\n'), secrets);
  // The body is stored out of its chunks, so the header that announces them goes.
  const outdated = unpacked
    ? /^(?:transfer-encoding|content-encoding|content-length)$/i
    : /^transfer-encoding$/i;
  const received = exchange.rawHeaders.filter(
    ([name]) => !isSecretHeader(name.toLowerCase()) && !outdated.test(name),
  );
  const sent = blankBytes(Buffer.from(hasSecretBody ? '' : (body ?? '')), secrets);
  const length = body === undefined ? undefined : { 'content-length': String(sent.length) };
  const sentHeaders = { host: url.host, ...openHeaders, ...length };
  const responseId = newId();
  const fieldsOf = (type: string, id: string): Fields => ({
    'WARC-Type': type,
    'WARC-Record-ID': id,
    'WARC-Date': fetchedAt,
    'WARC-Target-URI': url.href,
    'WARC-IP-Address': ip,
    'Content-Type': `application/http; msgtype=${type}`,
  });
  return [
    {
      fields: {
        ...fieldsOf('response', responseId),
        'WARC-Truncated': exchange.isWhole && (unpacked?.isWhole ?? true) ? undefined : 'unspecified',
      },
      head: headOf(`HTTP/1.1 ${status} ${exchange.statusText}`, received),
      body: () =>
        secrets.length > 0 ? blanked((unpacked?.spool ?? wire!).blocks(), secrets) : wire!.blocks(),
    },
    {
      fields: { ...fieldsOf('request', newId()), 'WARC-Concurrent-To': responseId },
      head: headOf(`${method} ${targetOf(url)} HTTP/1.1`, Object.entries(sentHeaders)),
      body: () => [sent],
    },
  ];
}

/** The end of each block is held back, since a secret may go on in the next. */
function* blanked(blocks: Iterable<Buffer>, secrets: readonly string[]): Generator<Buffer, void> {
  const overlap = overlapOf(secrets);
  let held: Buffer = Buffer.alloc(0);
  for (const block of blocks) {
    const bytes = blankBytes(Buffer.concat([held, block]), secrets);
    held = bytes.subarray(-overlap);
    yield bytes.subarray(0, bytes.length - held.length);
  }
  yield held;
}

/** The header has the length and digests of what follows it, so the body is read twice. */
function serialize({ fields, head, body }: WarcRecord): [blocks: Iterable<Buffer>, length: number] {
  const [whole, payload] = [createHash('sha1').update(head, 'latin1'), createHash('sha1')];
  let length = head.length;
  for (const block of body()) {
    whole.update(block);
    payload.update(block);
    length += block.length;
  }
  const lines = Object.entries({
    ...fields,
    'WARC-Block-Digest': labelled(whole),
    'WARC-Payload-Digest': head === '' ? undefined : labelled(payload),
    'Content-Length': String(length),
  }).flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${value}\r\n`));
  function* blocks(): Generator<Buffer> {
    yield Buffer.from(`WARC/1.1\r\n${lines.join('')}\r\n${head}`, 'latin1');
    yield* body();
    yield RECORD_END;
  }
  return [blocks(), length];
}

/** SHA-1 in base 32 is what the indexes of web archives compare. */
function labelled(hash: Hash): string {
  const digits = BigInt(`0x${hash.digest('hex')}`)
    .toString(32)
    .padStart(32, '0');
  return `sha1:${digits.replace(/./g, (digit) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[parseInt(digit, 32)]!)}`;
}
