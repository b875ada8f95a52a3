/** Runs a harvest as a command: its inputs, its output, and what it says. */
import { isatty } from 'node:tty';
import { planFor, SERVICES, type ServiceName } from '../stages/apis/catalogue.ts';
import { Client } from '../stages/apis/client.ts';
import { withOutFile } from '../stages/apis/destination.ts';
import { Harvest, type HarvestOutput } from '../stages/apis/harvest.ts';
import { Ledger } from '../stages/apis/ledger.ts';
import { describeSetback, timeText } from '../stages/apis/setback.ts';
import type { Query } from '../stages/apis/types.ts';
import { InputError, quote, UsageError } from '../base/errors.ts';
import { leavesWork } from '../records/failures.ts';
import type { Door } from '../http/types.ts';
import { isTable } from '../records/write/encode.ts';
import { readList, type ListFormat } from '../records/read/lists.ts';
import type { JsonRecord } from '../records/types.ts';
import { queryOptions, type harvestOptions } from './options/apis.ts';
import type { Context } from './command.ts';
import type { doorOptions } from './options/http.ts';
import { withDoor } from './door.ts';
import { flagName } from './options/kinds.ts';
import { unknownName } from './options/parse.ts';

type ApiContext = Context<typeof queryOptions & typeof harvestOptions & typeof doorOptions>;

export async function runHarvest(context: ApiContext): Promise<void> {
  const { options, given, output, report } = context;
  const [name, ...operands] = context.operands;
  const names = Object.keys(SERVICES);
  if (name === undefined) throw new UsageError(`name a service: ${names.join(', ')}`);
  if (!names.includes(name)) throw unknownName('service', name, names);
  const service = SERVICES[name as ServiceName];
  const { baseUrl = service.baseUrl, limit = Infinity, out, restart, perHost, param } = options;
  if (!baseUrl) throw new UsageError(`${name} needs --base-url`);

  const keys = [...given].filter((key) => key in queryOptions).sort();
  const query: Query = Object.fromEntries(keys.map((key) => [key, options[key]]));
  const { plan, ignored } = planFor(service, query, { baseUrl, limit, hasInputs: operands.length > 0 });
  const kind = `this request to ${name}`;
  if (ignored[0]) throw new UsageError(`--${flagName(ignored[0])} does not apply to ${kind}`);
  if (operands[0] !== undefined && !plan.inputs)
    throw new UsageError(`${kind} takes no operand: ${quote(operands[0])}`);
  if (plan.inputs && operands.length === 0 && isatty(0)) {
    throw new UsageError('nothing to ask for: give a query, operands, or a list on standard input');
  }
  if (restart && out === undefined) throw new UsageError('--restart needs --out');

  async function harvestTo(destination: HarvestOutput, client: Client, door: Door): Promise<void> {
    const harvest = new Harvest(plan, client, destination, {
      limit,
      perHost,
      onNotice: (message) => report.warn(message),
      onShortfall: (message) => report.badInput(`short result: ${message}`),
    });
    report.showProgress(() => progressOf(harvest, client, door));
    try {
      await harvest.run(plan.inputs && inputsOf(operands, context, plan.inputs));
    } finally {
      sumUp(harvest, client, context);
    }
  }

  // The operands are a service and identifiers, not URLs to log in to.
  await withDoor({ ...context, operands: [] }, async (door) => {
    const client = new Client(service, door, {
      baseUrl,
      param,
      credentials: Object.fromEntries(options.keyHeader),
    });
    if (out === undefined) {
      const ledger = await Ledger.open();
      const write = (records: JsonRecord[]): Promise<void> => output.write(records);
      return harvestTo({ ledger, write }, client, door).finally(() => ledger.close());
    }
    const encoding = output.asked;
    if (isTable(encoding.format) && !encoding.fields) {
      throw new UsageError(
        `--format ${encoding.format} needs --fields with --out, since rows are written as they come`,
      );
    }
    const question = [name, baseUrl, query, query.include?.map(String)];
    await withOutFile(out, { encoding, question, restart }, (file) => harvestTo(file, client, door));
  });
}

async function* inputsOf(
  operands: string[],
  context: ApiContext,
  format: ListFormat<JsonRecord>,
): AsyncGenerator<JsonRecord[]> {
  for (const operand of operands.length > 0 ? operands : ['-']) {
    try {
      if (operand === '-') yield* readList([], context, format);
      else yield [format.check({ [format.columns[0]!]: operand })];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.onBadInput(error.message);
    }
  }
}

function progressOf({ written, total }: Harvest, { quota }: Client, door: Door): string {
  const { waitingFor } = door.status();
  const count = `${written}${total === undefined ? '' : ` of ${total}`} results`;
  return [count, quota && `${quota.remaining} left of the quota`, waitingFor && `waiting for ${waitingFor}`]
    .filter(Boolean)
    .join('; ');
}

function sumUp(
  { failures, setback, written, total }: Harvest,
  { quota }: Client,
  { options, report }: ApiContext,
): void {
  for (const [code, count] of failures) report.countFailure(code, count);
  if (quota && (options.verbose || isatty(2))) {
    report.warn(
      `${quota.remaining} left of the quota${quota.renewsAt ? `, which renews at ${timeText(quota.renewsAt)}` : ''}`,
    );
  }
  if (!setback) return;
  const { error } = setback;
  const advice = options.out ? 'the same command carries on' : 'with --out, a run can be resumed';
  const message = `${describeSetback(setback, written, total)}; ${advice}`;
  if (error.code === 'capped') return report.warn(message);
  if (!leavesWork(error)) return report.badInput(message);
  report.error(message);
  report.workLeft();
}
