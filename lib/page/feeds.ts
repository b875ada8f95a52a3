/** Pages that only list other pages: sitemaps and feeds. They are known by their content, whatever their type. */
import { decodeBody } from './charset.ts';
import { HEAD_LENGTH, isXmlFeed, JSON_FEED } from './content-type.ts';
import type { Page } from './page.ts';
import { codeOf } from '../base/errors.ts';
import { readXmlFeed, type Feed } from './feeds-xml.ts';

export type { Feed };

/** Twice what the sitemap protocol allows. */
const MAX_UNPACKED_BYTES = 100 * 2 ** 20;
/** A `.xml.gz` file that its server compresses again has two. */
const MAX_GZIP_LAYERS = 2;
const ADDRESS = /^https?:\/\/\S+$/i;

/** Undefined for a page that is neither sitemap nor feed. */
export function readFeed(page: Page): Feed | undefined {
  if (page.record.body !== undefined) return readText(page.record.body, page.url);
  if (page.kind !== 'binary') return undefined;
  const { bytes } = page;
  // An archive is not unpacked whole to learn that it is no sitemap.
  const head = unpack(bytes, HEAD_LENGTH);
  if (!/^\s*(?:<|\{|https?:)/i.test(head.text)) return undefined;
  const { text, problem } = unpack(bytes);
  if (problem === undefined) return readText(text, page.url);
  // A cut may have left half an address on the last line.
  const feed = readText(isXmlFeed(text) ? text : text.slice(0, text.lastIndexOf('\n') + 1), page.url);
  return (feed ?? readText(head.text, page.url)) && { entries: feed?.entries ?? [], problem };
}

/** Reads no more than `length` bytes of each layer. */
function unpack(packed: Buffer, length = Infinity): { text: string; problem?: string } {
  const { constants, gunzipSync } = process.getBuiltinModule('node:zlib');
  let bytes = packed.subarray(0, length);
  let problem: string | undefined;
  const gunzip = (finishFlush: number): Buffer => {
    try {
      return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES, finishFlush });
    } catch (error) {
      if (codeOf(error) === 'Z_BUF_ERROR' && finishFlush === constants.Z_FINISH) {
        problem = 'cut short';
        return gunzip(constants.Z_SYNC_FLUSH);
      }
      const isTooLarge = codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
      problem = isTooLarge ? `larger than ${MAX_UNPACKED_BYTES / 2 ** 20} MiB unpacked` : 'damaged gzip';
      return Buffer.alloc(0);
    }
  };
  for (let layer = 0; layer < MAX_GZIP_LAYERS && bytes[0] === 0x1f && bytes[1] === 0x8b; layer++) {
    bytes = gunzip(constants.Z_FINISH).subarray(0, length);
  }
  return { text: decodeBody(bytes, 'application/xml', true).text, problem };
}

function readText(text: string, url: string): Feed | undefined {
  if (isXmlFeed(text)) return readXmlFeed(text, url);
  if (/^\s*\{/.test(text)) return JSON_FEED.test(text) ? readJsonFeed(text) : undefined;
  if (!/^\s*https?:/i.test(text)) return undefined;
  const lines = text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
  const entries = lines.filter((line) => ADDRESS.test(line)).map((href) => ({ href }));
  // Prose may begin with an address.
  return entries.length > lines.length / 2 ? { entries } : undefined;
}

function readJsonFeed(json: string): Feed {
  let items: unknown;
  try {
    ({ items } = JSON.parse(json) as { items: unknown });
  } catch {
    return { entries: [], problem: 'cut short, or not JSON' };
  }
  const firstText = (...values: unknown[]): string | undefined =>
    values.find((value): value is string => typeof value === 'string' && value !== '');
  const entries = (Array.isArray(items) ? items : []).map((item: Record<string, unknown> | null) => ({
    href: firstText(item?.url, item?.external_url, ADDRESS.exec(firstText(item?.id) ?? '')?.[0]) ?? '',
    title: firstText(item?.title),
    date: firstText(item?.date_modified, item?.date_published),
  }));
  return { entries };
}
