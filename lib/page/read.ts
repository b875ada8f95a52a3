/** Reads pages in every form that a command takes them: NDJSON, WARC, or saved documents. */
import { pathToFileURL } from 'node:url';
import { InputError } from '../base/errors.ts';
import { Page } from './page.ts';
import { peek, readInputs, type Input, type InputContext } from '../records/read/input.ts';
import { lineBlocks, parseLines, type LineBlock } from '../records/read/lines.ts';
import { parseRecord } from '../records/exact-json.ts';
import { asRecordText } from '../records/read/encoding.ts';
import { isFailure, type PageRecord } from '../records/types.ts';
import { isWarc, readWarc, type WarcRecord } from '../http/warc/read.ts';
import { Segments } from '../http/warc/segments.ts';
import { archivedPage, holdsPage, MAX_DOCUMENT_BYTES } from './from-warc.ts';
import { beginsAsDocument, OFFICE_TYPES } from './content-type.ts';
import { pageRecord, type RawPage } from './from-response.ts';

/** Pages that are not yet parsed, so that this work too can be shared between threads. */
export type PageBatch = LineBlock | RawPage[] | { archived: WarcRecord[] } | { records: PageRecord[] };

const TYPE_OF_EXTENSION: [RegExp, string][] = [
  [/\.x?html?(\.gz)?$/i, 'text/html'],
  [/\.(xml|rss|atom)(\.gz)?$/i, 'application/xml'],
  [/\.(txt|md)(\.gz)?$|sitemap[^/.]*\.gz$/i, 'text/plain'],
  [/\.docx$/i, OFFICE_TYPES.docx],
  [/\.odt$/i, OFFICE_TYPES.odt],
  [/\.epub$/i, OFFICE_TYPES.epub],
];

export async function* readPageBatches(
  paths: readonly string[],
  context: InputContext,
): AsyncGenerator<PageBatch> {
  const segments = new Segments(MAX_DOCUMENT_BYTES);
  yield* readInputs<PageBatch>(paths, context, async function* ({ name, chunks: source }) {
    const [head, chunks] = await peek(source, (bytes) => bytes.length >= 8 || bytes.includes(0x0a));
    // Leaving out a byte order mark and zero bytes lets one look serve UTF-8 and UTF-16.
    const start = head
      .toString('latin1', 0, 1024)
      .replace(/^[\xef\xbb\xbf\xfe\xff\s]+|\0/g, '')
      .trimStart();
    const type = TYPE_OF_EXTENSION.find(([extension]) => extension.test(name ?? ''))?.[1];
    if (isWarc(start)) {
      for await (const archived of readWarc({ name, chunks }, holdsPage, MAX_DOCUMENT_BYTES, context))
        yield { archived: archived.flatMap((record) => segments.add(record)) };
    } else if (beginsAsDocument(start) || (type && !start.startsWith('{"')))
      yield [await readDocument({ name, chunks }, type)];
    else yield* lineBlocks(asRecordText({ name, chunks }));
  });
  const unfinished = segments.end();
  if (unfinished.length > 0) yield { archived: unfinished };
}

async function readDocument({ name, chunks }: Input, type: string | undefined): Promise<RawPage> {
  const parts: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    length += chunk.length;
    if (length > MAX_DOCUMENT_BYTES) {
      throw new InputError(`${name ?? 'stdin'}: larger than ${MAX_DOCUMENT_BYTES / 1e6} MB`);
    }
  }
  return {
    input: { url: pathToFileURL(name ?? '/dev/stdin').href },
    response: { body: Buffer.concat(parts), headers: type ? { 'content-type': type } : undefined },
  };
}

/** The bytes that a batch holds, for a thread to take over. */
export function bytesIn(batch: PageBatch): Uint8Array[] {
  if (Array.isArray(batch)) return batch.map(({ response }) => response.body);
  return 'bytes' in batch ? [batch.bytes] : [];
}

/** Roughly, in bytes. */
export function sizeOf(batch: PageBatch): number {
  if ('bytes' in batch) return batch.bytes.length;
  const bodies = Array.isArray(batch)
    ? batch.map(({ response }) => response.body)
    : 'archived' in batch
      ? batch.archived.map(({ block }) => block)
      : batch.records.map(
          ({ body, body_base64, text }) => (body ?? body_base64 ?? text) as string | undefined,
        );
  return bodies.reduce((sum, body) => sum + (body?.length ?? 0), 0);
}

export function pagesOf(batch: PageBatch, onBadInput: InputContext['onBadInput']): Page[] {
  if (Array.isArray(batch)) return batch.map((raw) => new Page(pageRecord(raw)));
  if ('records' in batch) return batch.records.map((record) => new Page(record));
  if ('archived' in batch)
    return batch.archived.flatMap((record) => archivedPage(record) ?? []).map((record) => new Page(record));
  // A Buffer arrives from another thread as a plain Uint8Array.
  const bytes = Buffer.from(batch.bytes.buffer, batch.bytes.byteOffset, batch.bytes.length);
  return parseLines(
    { ...batch, bytes },
    onBadInput,
    (line, start, end) => new Page(checkPage(parseRecord(line) as PageRecord), bytes.subarray(start, end)),
  );
}

export function checkPage(page: PageRecord): PageRecord {
  const hasContent = [page.body, page.body_base64, page.text, page.markdown, page.path].some(
    (content) => typeof content === 'string',
  );
  if (
    !hasContent &&
    !isFailure(page) &&
    !page.links &&
    !page.skip &&
    page.count === undefined &&
    page.status === undefined
  ) {
    throw new InputError(
      page.anchor === undefined
        ? 'not a page: it has no body; fetch it with fetch-polite first'
        : 'a link, not a page; fetch it with fetch-polite first, or pass pages on with links --keep',
    );
  }
  for (const field of ['url', 'final_url', 'charset', 'ip'] as const) {
    if (typeof (page[field] ?? '') !== 'string') throw new InputError(`not a page: its ${field} is not text`);
  }
  return page;
}
