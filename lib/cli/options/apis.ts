import { readFileSync } from 'node:fs';
import { PAGING_STYLES } from '../../stages/apis/types.ts';
import { quote, reasonOf, UsageError } from '../../base/errors.ts';
import { decodeBody } from '../../page/charset.ts';
import { typedUrl } from '../../url/typed.ts';
import {
  choice,
  flag,
  integer,
  localPath,
  names,
  patterns,
  refuse,
  repeatable,
  single,
  text,
  under,
  type Option,
} from './kinds.ts';

/** `@FILE` stands for the text of a file. */
function textOrFile(summary: string): Option<string | undefined> {
  return single('TEXT|@FILE', summary, (value) => {
    try {
      return value.startsWith('@') ? decodeBody(readFileSync(value.slice(1)), '', false).text : value;
    } catch (error) {
      throw new UsageError(`cannot read ${quote(value.slice(1))}: ${reasonOf(error)}`);
    }
  });
}

/** An empty variable in a script must not turn a search into a request for everything. */
function filled(value: string): string {
  return value.trim() === '' ? refuse(value, 'some text') : value;
}

function parameter(value: string): [string, string] {
  const at = value.indexOf('=');
  return at > 0 ? [value.slice(0, at), value.slice(at + 1)] : refuse(value, 'NAME=VALUE');
}

function baseUrl(value: string): string {
  const url =
    URL.canParse(value) && /^https?:/i.test(value)
      ? value
      : /^[\w.-]+(?::\d+)?(?:\/|$)/.test(value) && typedUrl(value);
  if (!url) throw new UsageError('expected a URL such as https://example.org/api');
  if (new URL(url).username) throw new UsageError('give a login with --basic-auth, not in the URL');
  return url;
}

/** No message quotes the header, in case the shell has already put the key into it. */
function keyHeader(header: string): [string, string] {
  const [, name, template] = /^([\w-]+): *(\S.*)$/.exec(header.trim()) ?? [];
  if (!name) throw new UsageError("expected a header such as 'Authorization: Bearer $TOKEN'");
  const value = template!.replace(/\$\{?([A-Z_][A-Z\d_]*)\}?/g, (_, variable: string) => {
    const key = process.env[variable]?.trim();
    if (!key) throw new UsageError(`${variable} is not set`);
    return key;
  });
  return [name.toLowerCase(), value];
}

const searchOptions = under('Search', {
  search: single(
    'TEXT',
    'What to search for, in the syntax of crossref, openalex, scopus or archive.',
    filled,
  ),
  filter: repeatable('NAME:VALUE', 'A filter of crossref, openalex or wayback. Can be repeated.', filled),
  select: names('A,B', 'Ask for only these of its own fields, and those that the common fields need.'),
  sort: text('FIELD[:desc]', 'The order of the results of a search: ascending, unless it says `:desc`.'),
  entity: single(
    'NAME',
    'What crossref or openalex lists, if not works: `authors`, `journals/ISSN/works`.',
    filled,
  ),
  param: repeatable('NAME=VALUE', 'Any other parameter of the service. Can be repeated.', parameter),
  pageSize: integer('Results to ask for at once. For sparql, it turns paging on.', 1),
  page: integer('For scopus, this page alone.', 1),
});

const serviceOptions = under('Services: archive, wayback, oai and sparql', {
  files: flag("For archive, a record for each of an item's files."),
  include: patterns('With `--files`, only those whose name or format matches. Can be repeated.'),
  from: text('DATE', 'For oai and wayback, nothing earlier.'),
  until: text('DATE', 'For oai and wayback, nothing later.'),
  set: text('NAME', 'For oai, only this set.'),
  verb: { ...text('VERB', 'For oai, what to ask.'), fallback: 'ListRecords' },
  prefix: { ...text('NAME', 'For oai, the format of the metadata.'), fallback: 'oai_dc' },
  query: textOrFile('For sparql, the query. Inputs fill a block `VALUES ?name {}`.'),
  valuesAs: text('KIND', 'What those inputs are: `string`, `iri`, `@LANGUAGE`, or the start of their IRIs.'),
});

const jsonOptions = under('Any API', {
  path: text('PATH', 'Ask for this path of any service, with its keys and pace. The options for json apply.'),
  method: text('NAME', 'For json, the method, if not GET, or POST with a body.'),
  body: textOrFile('For json, the body of each request: JSON or a form.'),
  items: text('PATH', 'For json, where the results are in an answer, as in `data.items`.'),
  id: text('PATH', 'For json, the field that identifies a result, so that none is written twice.'),
  total: text('PATH', 'For json, the field or header that counts the results, to check against.'),
  paging: { ...choice(PAGING_STYLES, 'For json, how one page leads to the next.'), fallback: 'link' },
  next: text('PATH', 'For json, where the next cursor or URL is in an answer.'),
  pageParam: text('NAME', 'For json, the parameter for the cursor, page or offset, if it is not called so.'),
  start: text('VALUE', 'For json, the first cursor, page or offset, if not none, 1 or 0.'),
});

/** What to ask. These are the fields of a `Query`. */
export const queryOptions = { ...searchOptions, ...serviceOptions, ...jsonOptions };

export const harvestOptions = {
  baseUrl: single('URL', 'Where the service is. Required for sparql, oai and json.', baseUrl),
  keyHeader: repeatable("'NAME: $VARIABLE'", 'Send a key from the environment in this header.', keyHeader),
  limit: integer('Stop after N records, those already in `--out` included.', 1),
  out: localPath('FILE', 'Append records to this file, each exactly once however the run is stopped.'),
  restart: flag('Empty the output file and start again, once the service has answered.'),
};
