/** The usual shapes of a plan, and how an input's own fields travel with its results. */
import { InputError, quote, UsageError } from '../../base/errors.ts';
import type { WebFailure } from '../../http/types.ts';
import { failure, failureFields } from '../../records/failures.ts';
import { clearedForResponse, wasFetched, withFields } from '../../records/fields.ts';
import { isMissing, type ListFormat } from '../../records/read/lists.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { Ask, Listing, Plan, Query } from './types.ts';

export function search<Position>(listing: Listing<Position>): Plan {
  return { listing: () => listing };
}

/** Whether the query asks for a list, and not about inputs. An address for the polite pool selects nothing. */
export function isSearch({ search, filter, entity, param = [] }: Query): boolean {
  return (search ?? filter ?? entity) !== undefined || param.some(([name]) => name !== 'mailto');
}

/** The value of one of the user's own parameters. */
export function paramOf({ param = [] }: Query, name: RegExp): string | undefined {
  return param.findLast(([given]) => name.test(given))?.[1];
}

/** The fields of `--sort A,B:desc`. Each is ascending unless it says otherwise, but for relevance, which is best first. */
export function sortFields(sort: string): { field: string; order: 'asc' | 'desc'; isStated: boolean }[] {
  return sort.split(',').map((part) => {
    const [field = '', stated] = part.trim().split(':');
    const order = stated ?? (/^(?:score|relevanc[ey])$/.test(field) ? 'desc' : 'asc');
    if (order !== 'asc' && order !== 'desc') throw new UsageError(`--sort: unknown order ${quote(order)}`);
    return { field, order, isStated: stated !== undefined };
  });
}

export function onePage(find: (ask: Ask) => Promise<JsonRecord[]>): Listing {
  return { first: null, page: async (ask) => ({ results: await find(ask) }) };
}

/** Asks once for each input. */
export function lookUp(
  inputs: ListFormat<JsonRecord>,
  find: (ask: Ask, input: JsonRecord) => Promise<JsonRecord[]>,
): Plan {
  return {
    inputs: withBlankRows(inputs),
    listing: ([input]) =>
      onePage(async (ask) => [blankRowFailure(inputs, input!) ?? (await find(ask, input!))].flat()),
  };
}

/** A row whose cell is blank is no bad line. It gets a failure, which keeps its other fields. */
export function withBlankRows(format: ListFormat<JsonRecord>): ListFormat<JsonRecord> {
  return { ...format, check: (row) => (blankRowFailure(format, row) ? row : format.check(row)) };
}

export function blankRowFailure(format: ListFormat<JsonRecord>, row: JsonRecord): JsonRecord | undefined {
  const isBlank = (cell: unknown): boolean => cell === null || (typeof cell === 'string' && isMissing(cell));
  const column = format.columns.find((name) => isBlank(row[name]));
  try {
    // Another column may do instead.
    if (column) format.check(row);
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return failedInput(row, { error: failure('not_found', `it has no ${column}`) });
  }
}

/** A result, followed by the fields of its input. */
export function withInput(result: JsonRecord, input: JsonRecord): JsonRecord {
  return { ...result, ...withFields(input, result) };
}

export function failedInput(input: JsonRecord, outcome: WebFailure): JsonRecord {
  // A retry drops a failure's response fields, so the user's own must be out of their way.
  return withFields(wasFetched(input) ? input : clearedForResponse(input), failureFields(outcome));
}

export function atMost(most: number, pageSize: number): number {
  if (pageSize > most) throw new UsageError(`--page-size: this service gives at most ${most} results a page`);
  return pageSize;
}

export function depthLimit(depth: number, total: number | undefined): string | undefined {
  if (total !== undefined && total <= depth) return undefined;
  return `the service stops after ${depth} results; split the query, by years for instance`;
}
