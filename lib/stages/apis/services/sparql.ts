import type * as Csv from 'csv-parse/sync';
import { InputError, UsageError } from '../../../base/errors.ts';
import { loadLibrary } from '../../../base/load.ts';
import { failure } from '../../../records/failures.ts';
import type { ListFormat } from '../../../records/read/lists.ts';
import type { JsonRecord } from '../../../records/types.ts';
import { encodeParams } from '../client.ts';
import { blankRowFailure, failedInput, search, withBlankRows, withInput } from '../plans.ts';
import { ApiError, countOf, explain, fail, jsonOf, listAt, many, textAt } from '../reply.ts';
import type { ApiRequest, Ask, Listing, Plan, ResultPage, ApiReply, Service } from '../types.ts';
import { child, children, xmlOf } from '../xml.ts';
import { UNKNOWN_PACE } from './json.ts';
import {
  asSubquery,
  checkPageable,
  emptyValues,
  termMaker,
  type Term,
  type ValuesBlock,
} from './sparql-query.ts';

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

interface Position {
  /** An endpoint can cap its pages without a word, so only a page smaller than an earlier one is the last. */
  largest: number;
  offset: number;
  /** Virtuoso sorts only 10,000 rows for a query with LIMIT, but any number for a subquery without one. */
  isNested?: boolean;
}

function rowsOf(query: string, pageSize: number | undefined): Listing<Position> {
  async function page(ask: Ask, position: Position, offset: number): Promise<ResultPage<Position>> {
    const { largest, isNested } = position;
    const text = `${isNested ? asSubquery(query) : query}\nLIMIT ${pageSize} OFFSET ${offset}`;
    try {
      const { results } = await ask(requestFor(text), readResult);
      const next = { largest: results.length, offset: offset + results.length, isNested };
      return { results, next: results.length < largest ? undefined : next };
    } catch (error) {
      // The cache keeps no refusal, so a replay meets a miss in its place.
      const isTooDeep =
        error instanceof ApiError && (/\bSR353\b/.test(error.message) || error.code === 'not_cached');
      if (isNested || !isTooDeep) throw error;
      return page(ask, { ...position, isNested: true }, offset);
    }
  }
  return {
    first: { largest: 0, offset: 0 },
    mayRepeat: true,
    page: pageSize ? page : (ask) => ask(requestFor(query), readResult),
  };
}

function readResult(reply: ApiReply): ResultPage<never> {
  const results = readRows(reply);
  if (reply.status === 206 || reply.header('x-sql-state') === 'S1TAT')
    fail('api_error', 'the query timed out at the endpoint, which sent only a part of the result');
  const cap = countOf(reply.header('x-sparql-maxrows')) ?? Infinity;
  if (results.length < cap) return { results };
  return { results, shortfall: `the endpoint cut the result at ${cap} rows; use --page-size` };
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

  const format: ListFormat<JsonRecord> = {
    columns: [variable],
    isItem: () => false,
    check: (record) => (termIn(record), record),
  };

  function listing(batch: JsonRecord[]): Listing<Position & { unanswered: string[] }> {
    const blanks = batch
      .map((input) => blankRowFailure(format, input))
      .filter((blank) => blank !== undefined);
    const inputs = batch.filter((input) => !blankRowFailure(format, input));
    const terms = inputs.map(termIn);
    const inputsOf = (value: unknown): JsonRecord[] =>
      inputs.filter((_, index) => terms[index]!.value === value);
    const rows = rowsOf(filledWith([...new Set(terms.map(({ source }) => source))]), pageSize);
    const noRows = { error: failure('not_found', 'the query gives no row for this value') };
    return {
      first: { ...rows.first, unanswered: [...new Set(terms.map(({ value }) => value))] },
      mayRepeat: true,
      async page(ask, position) {
        if (inputs.length === 0) return { results: blanks };
        const page = await rows.page(ask, position, position.offset);
        const answered = new Set(page.results.map((row) => row[variable]));
        const unanswered = answered.has(undefined)
          ? []
          : position.unanswered.filter((value) => !answered.has(value));
        const results = page.results.flatMap((row) => {
          const owners = inputsOf(row[variable]);
          return owners.length > 0 ? owners.map((input) => withInput(row, input)) : [row];
        });
        if (page.next && results.length > 0) return { results, next: { ...page.next, unanswered } };
        const missing = page.shortfall
          ? []
          : unanswered.flatMap(inputsOf).map((input) => failedInput(input, noRows));
        return { results: [...results, ...missing, ...blanks], shortfall: page.shortfall };
      },
    };
  }

  return {
    inputs: withBlankRows(format),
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
    if (reply.text === '') fail('bad_response', 'the answer is empty');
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
    const rows = child(root, 'results') ?? fail('api_error', `the answer has no results: ${explain(reply)}`);
    return children(rows, 'result').map((row) =>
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
