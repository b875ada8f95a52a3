import { InputError, TryLaterError, UsageError } from '../base/errors.ts';
import { pull } from '../base/pull.ts';
import type { JsonRecord } from '../records/types.ts';
import { withoutState } from '../stages/apis/harvest.ts';
import { planHarvest, type HarvestOptions, type ServiceName } from '../stages/apis/index.ts';
import type { Query } from '../stages/apis/types.ts';
import { batchesOf, call, type Items } from './calls.ts';
import { asWritten, type FilterOptions } from './filters.ts';
import { throughDoor, type FetcherOptions } from './session.ts';

export interface ApiQuery extends Query {
  /** DOIs, ids or names to look up, or records that have them. */
  inputs?: Items<object>;
}

export interface ApiOptions
  extends FetcherOptions, FilterOptions, Pick<HarvestOptions, 'baseUrl' | 'limit' | 'credentials'> {}

/** A harvest that ends short or unfinished throws, after the records that it did get. */
export function fetchApi(
  name: ServiceName,
  { inputs, ...query }: ApiQuery,
  options: ApiOptions = {},
): AsyncGenerator<JsonRecord> {
  return call(inputs, options, async function* (context) {
    const { inputs: format, through } = planHarvest(name, query, {
      ...options,
      hasInputs: inputs !== undefined,
    });
    if (!format !== (inputs === undefined))
      throw new UsageError(`this request to ${name} ${format ? 'needs' : 'takes no'} inputs`);
    let failure: Error | undefined;
    yield* throughDoor(options, context, (door) =>
      pull<object[]>((write) =>
        withoutState(
          (records) => write(asWritten(records, options)),
          (output) =>
            through(door).run(format && batchesOf(inputs!, format.columns[0]!, format.check), output, {
              warn: context.warn,
              onShortfall: (message) => (failure ??= new InputError(message)),
              onWorkLeft: (message) => (failure ??= new TryLaterError(message)),
            }),
        ),
      ),
    );
    if (failure && !context.signal.aborted) throw failure;
  });
}
