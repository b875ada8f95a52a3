/** The usual shapes of a plan, and how an input's own fields travel with its results. */
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../base/errors.ts';
import type { WebFailure } from '../../http/types.ts';
import type { ListFormat } from '../../records/read/lists.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { Ask, Listing, Plan, Query } from './types.ts';

export function search<Position>(listing: Listing<Position>): Plan {
  return { listing: () => listing };
}

/** Whether the query asks for a list, and not about inputs. An address for the polite pool selects nothing. */
export function isSearch({ search, filter, entity, param = [] }: Query): boolean {
  return (search ?? filter ?? entity) !== undefined || param.some(([name]) => name !== 'mailto');
}

export function onePage(find: (ask: Ask) => Promise<JsonRecord[]>): Listing {
  return { first: null, page: async (ask) => ({ results: await find(ask) }) };
}

/** Asks once for each input. */
export function lookUp(
  inputs: ListFormat<JsonRecord>,
  find: (ask: Ask, input: JsonRecord) => Promise<JsonRecord[]>,
): Plan {
  return { inputs, listing: ([input]) => onePage((ask) => find(ask, input!)) };
}

/** A result with the fields of its input. Where the two differ, the input's value is kept as `input_NAME`. */
export function withInput(result: JsonRecord, input: JsonRecord): JsonRecord {
  const merged = { ...result };
  for (const [name, value] of Object.entries(input)) {
    if (!Object.hasOwn(result, name)) merged[name] = value;
    else if (value !== null && value !== '' && !isDeepStrictEqual(value, result[name])) {
      merged[`input_${name}`] = value;
    }
  }
  return merged;
}

export function failureRecord(input: JsonRecord, { error, status, retryAt }: WebFailure): JsonRecord {
  const when = retryAt && { retry_at: new Date(retryAt).toISOString() };
  return { ...input, ...withInput({ ...(status && { status }), error, ...when }, input) };
}

export function atMost(most: number, pageSize: number): number {
  if (pageSize > most) throw new UsageError(`--page-size: this service gives at most ${most} results a page`);
  return pageSize;
}

export function depthLimit(depth: number, total: number | undefined): string | undefined {
  if (total !== undefined && total <= depth) return undefined;
  return `the service stops after ${depth} results; split the query, by years for instance`;
}
