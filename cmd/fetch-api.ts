import { isatty } from 'node:tty';
import { InputError, quote, UsageError } from '../lib/base/errors.ts';
import { defineCommand, type Context } from '../lib/cli/command.ts';
import { withDoor } from '../lib/cli/door.ts';
import { harvestOptions, queryOptions } from '../lib/cli/options/apis.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { flagName } from '../lib/cli/options/kinds.ts';
import type { Door } from '../lib/http/types.ts';
import { readList, type ListFormat } from '../lib/records/read/lists.ts';
import type { JsonRecord } from '../lib/records/types.ts';
import { isTable } from '../lib/records/write/encode.ts';
import { withOutFile } from '../lib/stages/apis/destination.ts';
import { timeText, withoutState, type Harvest, type HarvestOutput } from '../lib/stages/apis/harvest.ts';
import { planHarvest, SERVICES } from '../lib/stages/apis/index.ts';

export default defineCommand({
  name: 'fetch-api',
  usage: ['SERVICE [OPTION]... [INPUT]...'],
  description: `Asks a service and writes a record for each result, page after page, at the service's own pace.
    SERVICE is crossref, openalex, scopus, archive, wayback, sparql, oai, gbif, or json for any other API.
    Without a query it looks up DOIs, ids or names, as operands or on stdin. It streams in flat memory, and
    with --out it carries on where it stopped. fetch-files downloads the PDFs of the works that it finds.`,
  examples: [
    "fetch-api openalex --search 'central bank communication' --out works.ndjson",
    'fetch-api crossref --format csv --fields doi,title,year < dois.txt',
    "fetch-api archive --files --include 'Text PDF' ITEM | fetch-files --dir books",
  ],
  mainField: 'id',
  writesFailures: true,
  options: { ...queryOptions, ...harvestOptions, ...doorOptions },
  async run(context) {
    const { options, given, output, report } = context;
    const { out, restart } = options;
    const [name, ...operands] = context.operands;
    if (name === undefined) throw new UsageError(`name a service: ${Object.keys(SERVICES).join(', ')}`);
    const keys = [...given].filter((key) => key in queryOptions).sort();
    const { inputs, question, through } = planHarvest(
      name,
      Object.fromEntries(keys.map((key) => [key, options[key]])),
      {
        ...options,
        credentials: Object.fromEntries(options.keyHeader),
        hasInputs: operands.length > 0,
        spell: (key) => `--${flagName(key)}`,
      },
    );
    if (operands[0] !== undefined && !inputs)
      throw new UsageError(`this request to ${name} takes no operand: ${quote(operands[0])}`);
    if (inputs && operands.length === 0 && isatty(0))
      throw new UsageError('nothing to ask for: give a query, operands, or a list on standard input');
    if (restart && out === undefined) throw new UsageError('--restart needs --out');
    const encoding = output.asked;
    if (out !== undefined && isTable(encoding.format) && !encoding.fields)
      throw new UsageError(
        `--format ${encoding.format} needs --fields with --out, since rows are written as they come`,
      );

    // The operands are a service and identifiers, not URLs to log in to.
    await withDoor({ ...context, operands: [] }, async (door) => {
      const harvest = through(door);
      report.showProgress(() => progressOf(harvest, door));
      const run = (to: HarvestOutput): Promise<void> =>
        harvest.run(inputs && inputsOf(operands, context, inputs), to, {
          warn: (message) => report.warn(message),
          onShortfall: context.onBadInput,
          onWorkLeft: (message) => (report.error(message), report.workLeft()),
          advice: 'with --out, a run can be resumed',
        });
      try {
        if (out === undefined) await withoutState((records) => output.write(records), run);
        else await withOutFile(out, { encoding, question, restart, warn: context.warn }, run);
      } finally {
        const { failures, quota } = harvest;
        for (const [code, count] of failures) report.countFailure(code, count);
        const renewal = quota?.renewsAt ? `, which renews at ${timeText(quota.renewsAt)}` : '';
        if (quota && (options.verbose || isatty(2)))
          report.warn(`${quota.remaining} left of the quota${renewal}`);
      }
    });
  },
});

async function* inputsOf(
  operands: string[],
  context: Pick<Context, 'onBadInput' | 'signal'>,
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

function progressOf({ extent, quota }: Harvest, door: Door): string {
  const { waitingFor } = door.status();
  return [
    `${extent} results`,
    quota && `${quota.remaining} left of the quota`,
    waitingFor && `waiting for ${waitingFor}`,
  ]
    .filter(Boolean)
    .join('; ');
}
