/** A harvest one record at a time, as a program reads it. */
import { InputError, quote, TryLaterError, UsageError } from '../base/errors.ts';
import { openDoor } from '../http/session.ts';
import { leavesWork } from '../records/failures.ts';
import type { DoorOptions } from '../http/options.ts';
import type { ListFormat } from '../records/read/lists.ts';
import type { JsonRecord } from '../records/types.ts';
import { batchesOf, type Items } from './calls.ts';
import { pull } from '../base/pull.ts';
import { planFor, SERVICES, type ServiceName } from '../stages/apis/catalogue.ts';
import { Client } from '../stages/apis/client.ts';
import { Harvest } from '../stages/apis/harvest.ts';
import { Ledger } from '../stages/apis/ledger.ts';
import { describeSetback } from '../stages/apis/setback.ts';
import type { Query } from '../stages/apis/types.ts';

export interface ApiQuery extends Query {
  /** DOIs, ids or names to look up, or records that have them. */
  inputs?: Items<JsonRecord>;
}

export interface ApiOptions extends DoorOptions {
  baseUrl?: string;
  limit?: number;
  /** Headers that hold keys, beside those that the service takes from the environment. */
  credentials?: Record<string, string>;
}

/** A harvest that ends short or unfinished throws, after the records that it did get. */
export async function* fetchApi(
  name: ServiceName,
  { inputs, ...query }: ApiQuery,
  options: ApiOptions = {},
): AsyncGenerator<JsonRecord> {
  if (!Object.hasOwn(SERVICES, name)) throw new UsageError(`unknown service ${quote(name)}`);
  const service = SERVICES[name];
  const { baseUrl = service.baseUrl, limit = Infinity, perHost, onWarning: onNotice } = options;
  if (!baseUrl) throw new UsageError(`${name} needs a baseUrl`);
  if (query.search?.trim() === '') throw new UsageError('the search is empty');
  const { plan, ignored } = planFor(service, query, { baseUrl, limit, hasInputs: inputs !== undefined });
  const kind = `this request to ${name}`;
  if (ignored[0]) throw new UsageError(`${ignored[0]} does not apply to ${kind}`);
  if (!plan.inputs !== (inputs === undefined))
    throw new UsageError(`${kind} ${plan.inputs ? 'needs' : 'takes no'} inputs`);
  const checked = (format: ListFormat<JsonRecord>): AsyncGenerator<JsonRecord[]> =>
    batchesOf(inputs!, format.columns[0]!, format.check);

  async function harvestTo(write: (records: JsonRecord[]) => Promise<void>): Promise<void> {
    const door = await openDoor(options);
    let ledger: Ledger | undefined;
    try {
      const client = new Client(service, door, { ...options, baseUrl: baseUrl!, param: query.param });
      ledger = await Ledger.open();
      let shortfall: string | undefined;
      const onShortfall = (message: string): string => (shortfall ??= message);
      const harvest = new Harvest(plan, client, { ledger, write }, { limit, perHost, onNotice, onShortfall });
      await harvest.run(plan.inputs && checked(plan.inputs));
      options.signal?.throwIfAborted();
      if (shortfall) throw new InputError(`short result: ${shortfall}`);
      const { setback, written, total } = harvest;
      if (!setback) return;
      const message = describeSetback(setback, written, total);
      if (setback.error.code === 'capped') onNotice?.(message);
      else throw leavesWork(setback.error) ? new TryLaterError(message) : new InputError(message);
    } finally {
      ledger?.close();
      await door.close();
    }
  }
  for await (const records of pull(harvestTo)) yield* records;
}
