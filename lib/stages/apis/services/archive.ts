/** The Internet Archive's items and their files. */
import { InputError, quote } from '../../../base/errors.ts';
import { failure } from '../../../records/failures.ts';
import { usersFields } from '../../../records/fields.ts';
import type { ListFormat } from '../../../records/read/lists.ts';
import { isObject, type JsonRecord } from '../../../records/types.ts';
import { bareDoi } from '../../../url/doi.ts';
import { escape, escapePath } from '../client.ts';
import { atMost, lookUp, search, withInput } from '../plans.ts';
import { countOf, explain, fail, jsonOf, listAt, many, textAt } from '../reply.ts';
import type { Plan, Query, ApiReply, Service } from '../types.ts';
import { fieldsToAsk, workRecord } from '../works.ts';

const [LEAST_COUNT, USUAL_COUNT, MAX_COUNT] = [100, 5000, 10_000];
const COMMON_SOURCES = ['identifier', 'title', 'creator', 'date', 'year', 'external-identifier'];
const USUAL_FIELDS = ['mediatype', 'collection', 'language', 'access-restricted-item'];
const IDENTIFIER =
  /^(?:(?:https?:\/\/)?(?:www\.)?archive\.org\/(?:details|download|metadata)\/([\w@][\w.@-]*)(?:[/?#].*)?|([\w@][\w.@-]*))$/;

export const archive: Service = {
  baseUrl: 'https://archive.org',
  // It publishes no limit.
  pace: { delay: 1, perHost: 1 },
  reserved: {
    q: '--search',
    fields: '--select',
    sorts: '--sort',
    count: '--page-size or --limit',
    cursor: '',
  },
  credentials: ({ IA_ACCESS_KEY_ID: access, IA_SECRET_ACCESS_KEY: secret }) => ({
    authorization: access && secret && `LOW ${access}:${secret}`,
  }),

  check(reply) {
    if (reply.status < 400 && reply.json?.error) fail('api_error', explain(reply));
  },

  plan(query, { hasInputs, limit, baseUrl }) {
    if (!hasInputs && query.search) return list(query, limit, baseUrl);
    const include = query.files ? (query.include ?? [/(?:)/]) : undefined;
    return lookUp(IDENTIFIER_LIST, async (ask, input) => {
      const id = input.identifier as string;
      const item = await ask({ path: `/metadata/${escape(id)}` }, readItem);
      if (!include) return [withInput(itemRecord(id, item, baseUrl), input)];
      const isWanted = ({ name, format = '' }: ItemFile): boolean =>
        include.some((pattern) => pattern.test(name) || pattern.test(format));
      const files = item.files.filter(isWanted);
      if (files.length === 0) fail('not_found', 'the item has no such file');
      return files.map((file) => withInput(fileRecord(id, file, baseUrl), usersFields(input)));
    });
  },
};

const IDENTIFIER_LIST: ListFormat<JsonRecord> = {
  columns: ['identifier', 'id'],
  // A bare word could as well be a title above a header.
  isItem: (line) => line.includes('archive.org/'),
  check(record) {
    const typed = textAt(record, 'identifier') ?? textAt(record, 'id');
    if (!typed) throw new InputError('no identifier in this record');
    const [, inUrl, identifier = inUrl] = IDENTIFIER.exec(typed.trim()) ?? [];
    if (!identifier) throw new InputError(`not an item's identifier: ${quote(typed)}`);
    return { ...record, identifier };
  },
};

/** Scraping has no depth limit, where the advanced search stops at 10,000. */
function list(
  { search: q, select = USUAL_FIELDS, sort, pageSize }: Query,
  limit: number,
  base: string,
): Plan {
  const params = {
    q,
    fields: fieldsToAsk(select, COMMON_SOURCES),
    sorts: sort?.replace(/:(asc|desc)\b/g, ' $1'),
    count: Math.max(LEAST_COUNT, atMost(MAX_COUNT, pageSize ?? Math.min(USUAL_COUNT, limit))),
  };
  return search<string | null>({
    first: null,
    keyOf: (result) => result.id,
    page: (ask, cursor) =>
      ask(
        { path: '/services/search/v1/scrape', params: { ...params, cursor: cursor ?? undefined } },
        (reply) => {
          const results = listAt(reply, 'items').map((item) => work(item, base));
          const total = countOf(textAt(reply.json, 'total'));
          if (results.length === 0 && total === undefined)
            fail('bad_response', 'the search failed at the service, which sent no items and no total');
          // Only the first page's total is that of the whole search.
          return { results, total: cursor ? undefined : total, next: textAt(reply.json, 'cursor') };
        },
      ),
  });
}

interface ItemFile extends JsonRecord {
  name: string;
  format?: string;
}

interface Item {
  metadata: JsonRecord;
  files: ItemFile[];
}

function readItem(reply: ApiReply): Item {
  const { is_dark: isDark, metadata, files } = jsonOf(reply);
  if (isDark) fail('withdrawn', 'the item has been withdrawn');
  if (!isObject(metadata)) fail('not_found', 'no such item');
  return { metadata, files: many(files as ItemFile[]) };
}

function isTrue(flag: unknown): boolean {
  return many(flag).some((value) => String(value) === 'true');
}

function under(base: string, path: string): string {
  return base.replace(/\/$/, '') + path;
}

function downloadUrl(base: string, id: string, { name }: ItemFile): string {
  return under(base, `/download/${escape(id)}/${escapePath(name)}`);
}

function work(metadata: JsonRecord, base: string, pdfUrl?: string): JsonRecord {
  const texts = (field: string): string[] => many(metadata[field]).map(String);
  const [id] = texts('identifier');
  return workRecord(
    {
      id,
      doi: [...texts('doi'), ...texts('external-identifier')].find(bareDoi),
      title: texts('title')[0],
      authors: texts('creator'),
      date: texts('year')[0] ?? texts('date')[0],
      url: id && under(base, `/details/${escape(id)}`),
      pdfUrl,
    },
    { restricted: isTrue(metadata['access-restricted-item']), ...metadata },
  );
}

/** The PDFs that a lending item leaves public are encrypted. */
function itemRecord(id: string, { metadata, files }: Item, base: string): JsonRecord {
  const pdfs = files.filter(
    (file) => /\.pdf$/i.test(file.name) && !isTrue(file.private) && !/encrypted/i.test(file.format ?? ''),
  );
  const pdf = pdfs.find(({ format }) => format === 'Text PDF') ?? pdfs[0];
  return { ...work({ identifier: id, ...metadata }, base, pdf && downloadUrl(base, id, pdf)), files };
}

function fileRecord(id: string, file: ItemFile, base: string): JsonRecord {
  const { md5, sha1, crc32, size, ...rest } = file;
  const record = { id: `${id}/${file.name}`, identifier: id, ...rest };
  if (isTrue(file.private)) return { ...record, error: failure('restricted', 'the file is not public') };
  // The list of files lists itself, so its own checksums cannot be right.
  const checks = file.name !== `${id}_files.xml` && {
    md5,
    sha1,
    crc32,
    size: countOf(textAt({ size }, 'size')),
  };
  return { ...record, url: downloadUrl(base, id, file), dest: record.id, ...checks };
}
