/** The Wayback Machine's captures of a URL. */
import { quote, UsageError } from '../../../base/errors.ts';
import { usersFields } from '../../../records/fields.ts';
import { URL_LIST, type ListFormat } from '../../../records/read/lists.ts';
import { typedUrl } from '../../../url/typed.ts';
import type { JsonRecord } from '../../../records/types.ts';
import { blankRowFailure, withBlankRows, withInput } from '../plans.ts';
import { countOf, explain, fail, textAt } from '../reply.ts';
import type { ResultPage, ApiReply, Service } from '../types.ts';

const USUAL_ROWS = 5000;
const PAUSE_AFTER_429_MS = 60_000;

export const wayback: Service = {
  baseUrl: 'https://web.archive.org',
  // Four fifths of its 30 searches a minute.
  pace: { delay: 2.5, perHost: 1 },
  reserved: {
    url: 'an operand',
    from: '--from',
    to: '--until',
    filter: '--filter',
    limit: '--page-size or --limit',
    fl: '--fields',
    output: '--format',
    showResumeKey: '',
    resumeKey: '',
  },

  check(reply) {
    // The status of a replayed capture is the archived site's.
    if (reply.header('memento-datetime')) return true;
    if (reply.status === 403 && reply.header('x-archive-wayback-runtime-error')) {
      fail('restricted', 'the site is excluded from the Wayback Machine');
    }
    if (reply.status === 429 && !reply.header('retry-after')) {
      fail('rate_limited', 'HTTP 429', Date.now() + PAUSE_AFTER_429_MS);
    }
    return false;
  },

  plan({ from, until, filter, pageSize }, { limit, baseUrl }) {
    const params = {
      from: timestamp(from),
      to: timestamp(until),
      filter,
      limit: pageSize ?? Math.min(USUAL_ROWS, limit),
      showResumeKey: 'true',
    };
    return {
      inputs: withBlankRows(PATTERN_LIST),
      listing: ([input]) => ({
        first: null,
        keyOf: (capture) => capture.id,
        maxEmptyPages: Infinity,
        async page(ask, resumeKey: string | null, received) {
          const blank = blankRowFailure(PATTERN_LIST, input!);
          if (blank) return { results: [blank] };
          const request = {
            path: '/cdx/search/cdx',
            params: { url: input!.url as string, ...params, resumeKey: resumeKey ?? undefined },
            headers: { accept: 'text/plain' },
          };
          const { results, next } = await ask(request, (reply) => read(reply, baseUrl));
          if (received + results.length === 0 && !next) fail('not_found', 'no captures');
          const own = { ...usersFields(input!), url: input!.url };
          return { results: results.map((capture) => withInput(capture, own)), next };
        },
      }),
    };
  },
};

/** The service takes an address as it was typed, and `*.example.org` too. */
const PATTERN_LIST: ListFormat<JsonRecord> = {
  ...URL_LIST,
  check(record) {
    typedUrl(textAt(record, 'url')?.replace(/^\*\./, '') ?? '');
    return record;
  },
};

function timestamp(date: string | undefined): string | undefined {
  if (date === undefined || /^\d{4}(?:[-T :]?\d\d){0,5}Z?$/.test(date)) return date?.replace(/\D/g, '');
  throw new UsageError(`expected a date such as 2020, 2020-05 or 2020-05-31, not ${quote(date)}`);
}

/** Rows, then a blank line and a key if there are more. */
function read(reply: ApiReply, base: string): ResultPage<string> {
  const [rows = '', ...rest] = reply.text.split(/(?:^|\r?\n)\r?\n/);
  const key = rest.join('\n').trim();
  // A search that fails half way has sent its status already, and appends its message.
  if (/[\s<]/.test(key)) fail('bad_response', `the list of captures ends in ${quote(key)}`);
  const capture = (row: string): JsonRecord => {
    const [urlkey, time = '', original, mimetype, statuscode, digest, length, ...extra] = row.split(' ');
    if (!/^\d{14}$/.test(time) || !length || extra.length > 0)
      fail('bad_response', `not a list of captures: ${explain(reply)}`);
    return {
      id: `${time}/${original}`,
      url: `${base.replace(/\/$/, '')}/web/${time}id_/${original}`,
      original,
      captured_at: time.replace(/(....)(..)(..)(..)(..)(..)/, '$1-$2-$3T$4:$5:$6Z'),
      timestamp: time,
      mimetype,
      statuscode: countOf(statuscode) ?? null,
      digest,
      length: countOf(length) ?? null,
      urlkey,
    };
  };
  return { results: rows.split(/\r?\n/).filter(Boolean).map(capture), next: key || undefined };
}
