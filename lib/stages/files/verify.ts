/** What a file on disk really is, and whether that is what was asked for. */
import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { quote, UsageError } from '../../base/errors.ts';
import { isWebPage } from '../../page/content-type.ts';
import { failure } from '../../records/failures.ts';
import type { Failure } from '../../records/types.ts';
import { extensionOf } from './names.ts';
import type { Algorithm, Digests, Expectation } from './wanted.ts';

export interface Facts {
  size: number;
  digests: Digests;
  /** The usual extension of its real type. Text has none, HTML and XML aside. */
  type?: string;
  mediaType?: string;
  isText?: boolean;
  /** It begins as a PDF, and does not end as one. */
  lacksEnd?: boolean;
}

const READ_SIZE = 1 << 20;
/** Where a PDF reader looks for the first and the last line. */
const PDF_HEADER_BYTES = 1024;
const PDF_TRAILER_BYTES = 65_536;

const SYNONYMS: Record<string, string> = {
  jpeg: 'jpg',
  tiff: 'tif',
  htm: 'html',
  xhtml: 'html',
  tgz: 'gz',
  'tar.gz': 'gz',
};
/** These have no signature: anything that is no web page and no known binary format passes for one. */
const TEXT_TYPES = /^(?:txt|csv|tsv|json|ndjson|xml|svg)$/;
/** A name with one of these promises a type that its first bytes show without fail. */
const SURE_TYPES = /^(?:pdf|zip|docx|xlsx|pptx|epub|bz2|xz|7z)$/;
/** A name with one of these is often untrue, as a PNG called .jpg is, but the file is never text. */
const BINARY_TYPES = /^(?:jpg|png|gif|webp|tif|jp2|gz|tar|zst|rar|mp[34]|wav|flac|ogg|mov|webm|parquet)$/;
/** What other types are, seen from outside. */
const CONTAINERS: Record<string, RegExp> = {
  zip: /^(?:docx|xlsx|pptx|epub|od[tspg]|jar|apk|xpi)$/,
  cfb: /^(?:doc|xls|ppt)$/,
  png: /^apng$/,
};

const canonical = (type: string): string => SYNONYMS[type] ?? type;

/** The types that a user named, by extension or media type, as extensions. */
export async function expectedTypes(names: readonly string[]): Promise<string[]> {
  const types = names.map((name) =>
    name
      .toLowerCase()
      .replace(/^(?:\w+\/(?:x-)?|\.)/, '')
      .replace(/^gzip$/, 'gz')
      .replace(/^plain$/, 'txt'),
  );
  for (const type of types.map(canonical)) {
    if (
      /^(?:any|html)$/.test(type) ||
      [TEXT_TYPES, SURE_TYPES, CONTAINERS.cfb!].some((known) => known.test(type))
    )
      continue;
    if (!(await import('file-type')).supportedExtensions.has(type)) {
      throw new UsageError(`unknown type ${quote(type)}; name it by its extension, such as pdf or zip`);
    }
  }
  return types;
}

/** Reads the file once. SHA-256 is always among its digests. */
export async function inspect(path: string, { digests }: Expectation, signal?: AbortSignal): Promise<Facts> {
  const hashes = Object.keys({ sha256: '', ...digests }).map((name) => [name, createHash(name)] as const);
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const buffer = Buffer.allocUnsafe(Math.min(size, READ_SIZE));
    const readAt = async (position: number): Promise<Buffer> =>
      buffer.subarray(0, (await file.read(buffer, 0, buffer.length, position)).bytesRead);
    let kind: Pick<Facts, 'type' | 'mediaType' | 'isText'> = {};
    let bytes: Buffer = buffer;
    for (let position = 0; position < size; position += READ_SIZE) {
      signal?.throwIfAborted();
      bytes = await readAt(position);
      if (position === 0) kind = { ...(await kindOf(bytes)), isText: isText(bytes) };
      for (const [, hash] of hashes) hash.update(bytes);
    }
    if (kind.type === 'pdf' && size > READ_SIZE) bytes = await readAt(size - PDF_TRAILER_BYTES);
    return {
      size,
      digests: Object.fromEntries(hashes.map(([name, hash]) => [name, hash.digest('hex')])),
      ...kind,
      ...(kind.type === 'pdf' && { lacksEnd: !endsAsPdf(bytes.subarray(-PDF_TRAILER_BYTES)) }),
    };
  } finally {
    await file.close();
  }
}

function isText(head: Buffer): boolean {
  return !/[^\t\n\r -\xff]/.test(head.toString('latin1', 0, 4096));
}

/** A PDF can hold an earlier `%%EOF`, so no object may follow the last. Padding may. */
function endsAsPdf(tail: Buffer): boolean {
  const end = tail.lastIndexOf('%%EOF');
  return end >= 0 && !tail.includes(' obj', end);
}

async function kindOf(head: Buffer): Promise<Pick<Facts, 'type' | 'mediaType'>> {
  const pdf = { type: 'pdf', mediaType: 'application/pdf' };
  const pdfStart = head.subarray(0, PDF_HEADER_BYTES).indexOf('%PDF-');
  if (pdfStart === 0) return pdf;
  if (isWebPage(head)) return { type: 'html', mediaType: 'text/html' };
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(head).catch(() => undefined);
  if (found) return { type: canonical(found.ext), mediaType: found.mime };
  return pdfStart > 0 && head[pdfStart - 1]! <= 0x20 ? pdf : {};
}

function isOfType(real: string | undefined, expected: string): boolean {
  if (expected === 'any' || expected === real) return true;
  if (TEXT_TYPES.test(expected)) return real === undefined || real === 'xml';
  return real !== undefined && Boolean(CONTAINERS[expected]?.test(real) || CONTAINERS[real]?.test(expected));
}

/** The failure for a file of this real type, if there is one. A checksum says more than a name does. */
export function typeFailure(
  real: string | undefined,
  name: string,
  { types, digests }: Expectation,
): Failure | undefined {
  const found = real === 'html' ? 'a web page' : (real ?? 'text or an unknown type');
  const named = canonical(extensionOf(name));
  const hasChecksum = Object.keys(digests).length > 0;
  const expected = types.length === 0 && !hasChecksum && SURE_TYPES.test(named) ? [named] : types;
  if (expected.length > 0) {
    if (expected.some((type) => isOfType(real, canonical(type)))) return undefined;
    return failure('wrong_type', `expected ${expected.join(' or ')}, found ${found}`);
  }
  if (real !== 'html' || named === 'html' || hasChecksum) return undefined;
  return failure('wrong_type', 'expected a file, found a web page; to keep it, use --expect html');
}

/** `facts` must have every digest that is expected. */
export function verify(facts: Facts, name: string, expected: Expectation): Failure | undefined {
  const wrongType = typeFailure(facts.type, name, expected);
  if (wrongType) return wrongType;
  if (expected.size !== undefined && facts.size !== expected.size) {
    return failure('wrong_size', `expected ${expected.size} bytes, found ${facts.size}`);
  }
  const digests = Object.entries(expected.digests);
  for (const [algorithm, digest] of digests) {
    const found = facts.digests[algorithm as Algorithm];
    if (found !== digest) return failure('wrong_checksum', `expected ${algorithm} ${digest}, found ${found}`);
  }
  if (digests.length > 0 || expected.types.includes('any')) return undefined;
  const named = canonical(extensionOf(name));
  if (facts.isText && expected.types.length === 0 && BINARY_TYPES.test(named)) {
    return failure('wrong_type', `expected ${named}, found text; to keep it, use --expect any`);
  }
  if (facts.size === 0 && expected.size !== 0) return failure('damaged_file', 'the file is empty');
  return facts.lacksEnd ? failure('damaged_file', 'it begins as a PDF, and does not end as one') : undefined;
}
