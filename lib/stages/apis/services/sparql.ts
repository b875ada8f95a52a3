import type * as Csv from 'csv-parse/sync';
import { InputError, UsageError } from '../../../base/errors.ts';
import { loadLibrary } from '../../../base/load.ts';
import { failure } from '../../../records/failures.ts';
import type { JsonRecord } from '../../../records/types.ts';
import { encodeParams } from '../client.ts';
import { failedInput, search, withInput } from '../plans.ts';
import { countOf, explain, fail, jsonOf, listAt, many, textAt } from '../reply.ts';
import type { ApiRequest, Listing, Plan, ApiReply, Service } from '../types.ts';
import { child, children, xmlOf } from '../xml.ts';
import { UNKNOWN_PACE } from './json.ts';
import { checkPageable, emptyValues, termMaker, type Term, type ValuesBlock } from './sparql-query.ts';

const VALUES_PER_QUERY = 100;
/** A longer query goes in a POST, which endpoints do not cache. */
const MAX_GET_LENGTH = 2000;
const ENGINE_ERROR = /Virtuoso \w+ Error .*|\bjava\.[\w.]*TimeoutException/;

export const sparql: Service = {
  pace: UNKNOWN_PACE,
  reserved: { query: '--query' },

  /** A query that has run out of time would do so again, and count against us. */
  check({ status, json, text }) {
    const isFailed = status === 500 || (status < 300 && !json && /^\s*(?:\{|Virtuoso)/.test(text));
    const error = isFailed && ENGINE_ERROR.exec(text)?.[0];
    if (error)
      fail(
        'api_error',
        error.startsWith('java') ? 'the query timed out at the endpoint' : error.slice(0, 400),
      );
  },

  plan(options) {
    const { query, pageSize } = options;
    if (!query) throw new UsageError('sparql needs --query');
    if (pageSize) checkPageable(query);
    const block = emptyValues(query);
    return block ? forInputs(block, termMaker(options.valuesAs), pageSize) : search(rowsOf(query, pageSize));
  },
};

/** An endpoint can cap its pages without a word, so only a page smaller than an earlier one is the last. */
function rowsOf(query: string, pageSize: number | undefined): Listing<{ largest: number }> {
  return {
    first: { largest: 0 },
    mayRepeat: true,
    page: (ask, { largest }, received) =>
      ask(requestFor(pageSize ? `${query}\nLIMIT ${pageSize} OFFSET ${received}` : query), (reply) => {
        const results = readRows(reply);
        if (reply.status === 206 || reply.header('x-sql-state') === 'S1TAT') {
          fail('api_error', 'the query timed out at the endpoint, which sent only a part of the result');
        }
        if (pageSize)
          return { results, next: results.length < largest ? undefined : { largest: results.length } };
        const cap = countOf(reply.header('x-sparql-maxrows'));
        const isCut = cap !== undefined && results.length >= cap;
        return {
          results,
          shortfall: isCut ? `the endpoint cut the result at ${cap} rows; use --page-size` : undefined,
        };
      }),
  };
}

/** Rows are joined to their inputs by the block's variable, if the query selects it. */
function forInputs(
  { variable, filledWith }: ValuesBlock,
  termOf: (text: string) => Term,
  pageSize?: number,
): Plan {
  function termIn(record: JsonRecord): Term {
    const text = textAt(record, variable);
    if (text === undefined) throw new InputError(`no ${variable} in this record`);
    return termOf(text);
  }

  function listing(inputs: JsonRecord[]): Listing<{ largest: number; offset: number; unanswered: string[] }> {
    const terms = inputs.map(termIn);
    const inputsOf = (value: unknown): JsonRecord[] =>
      inputs.filter((_, index) => terms[index]!.value === value);
    const rows = rowsOf(filledWith([...new Set(terms.map(({ source }) => source))]), pageSize);
    const noRows = { error: failure('not_found', 'the query gives no row for this value') };
    return {
      first: { ...rows.first, offset: 0, unanswered: [...new Set(terms.map(({ value }) => value))] },
      mayRepeat: true,
      async page(ask, position) {
        const page = await rows.page(ask, position, position.offset);
        const answered = new Set(page.results.map((row) => row[variable]));
        const unanswered = answered.has(undefined)
          ? []
          : position.unanswered.filter((value) => !answered.has(value));
        const results = page.results.flatMap((row) => {
          const owners = inputsOf(row[variable]);
          return owners.length > 0 ? owners.map((input) => withInput(row, input)) : [row];
        });
        if (page.next && results.length > 0) {
          return {
            results,
            next: { ...page.next, offset: position.offset + page.results.length, unanswered },
          };
        }
        const missing = page.shortfall
          ? []
          : unanswered.flatMap(inputsOf).map((input) => failedInput(input, noRows));
        return { results: [...results, ...missing], shortfall: page.shortfall };
      },
    };
  }

  const check = (record: JsonRecord): JsonRecord => (termIn(record), record);
  return {
    inputs: { columns: [variable], isItem: () => false, check },
    batchSize: VALUES_PER_QUERY,
    listing,
  };
}

function requestFor(query: string): ApiRequest {
  const accept = 'application/sparql-results+json';
  const body = encodeParams({ query });
  if (body.length <= MAX_GET_LENGTH) return { params: { query }, headers: { accept } };
  return { method: 'POST', body, headers: { accept, 'content-type': 'application/x-www-form-urlencoded' } };
}

/** Every row has every variable: its value as text, or null. Not every endpoint sends the JSON asked for. */
function readRows(reply: ApiReply): JsonRecord[] {
  const type = reply.header('content-type') ?? '';
  if (type.startsWith('text/csv')) {
    const { parse } = loadLibrary<typeof Csv>('csv-parse/sync');
    try {
      return parse(reply.text, { columns: true, cast: (cell) => cell || null });
    } catch {
      fail('api_error', `the answer is broken CSV: ${explain(reply)}`);
    }
  }
  if (type.includes('xml')) {
    const root = xmlOf(reply, 'sparql');
    const answer = child(root, 'boolean');
    if (answer) return [{ boolean: answer.text.trim() === 'true' }];
    const names = children(child(root, 'head'), 'variable').map(({ attributes }) => attributes.name!);
    return children(child(root, 'results'), 'result').map((row) =>
      flatRow(
        names,
        (name) => row.children.find(({ attributes }) => attributes.name === name)?.children[0]?.text,
      ),
    );
  }
  const { boolean, head } = jsonOf(reply, 'api_error') as { boolean?: boolean; head?: { vars?: string[] } };
  if (boolean !== undefined) return [{ boolean }];
  return listAt(reply, 'results.bindings').map((row) =>
    flatRow(many(head?.vars ?? Object.keys(row)), (name) => (row[name] as JsonRecord | undefined)?.value),
  );
}

function flatRow(names: string[], valueOf: (name: string) => unknown): JsonRecord {
  return Object.fromEntries(names.map((name) => [name, valueOf(name) ?? null]));
}
