/** Connects the extract stage to a command's input and output. */
import { UsageError } from '../base/errors.ts';
import { LOOP_VARIABLE } from '../frontier/fetch-note.ts';
import { wantedFields } from '../records/write/encode.ts';
import type { DocumentRecord } from '../records/types.ts';
import { BestCopies } from '../stages/extract/best-copy.ts';
import { extractTask } from '../stages/extract/task.ts';
import { extractWarnings, type ExtractOptions } from '../stages/extract/index.ts';
import type { Context } from './command.ts';
import { filterPages } from '../run/filter.ts';

type Streams = Omit<Context, 'options' | 'given'>;
type Options = ExtractOptions & { preferHtml?: string; substantial?: number };

export async function runExtract(context: Streams, given: Options): Promise<void> {
  const { asked } = context.output;
  const isOutsideLoop = !process.env[LOOP_VARIABLE];
  if (!given.spec && (given.try || given.layer)) throw new UsageError('--try and --layer need --spec');
  if (given.try) Object.assign(asked, { format: 'plain', fields: undefined });
  if (asked.format === 'plain' && given.select?.length) {
    asked.fields ??= given.select.map((field) => field.trim().split(/[\s=[]/)[0]!);
  }
  const options = { ...given, isOutsideLoop, fields: wantedFields(asked) };
  // In a loop the selected fields are inside `rows`.
  if (!isOutsideLoop && given.each !== undefined) asked.fields &&= [...new Set([...asked.fields, 'rows'])];
  const notes = await (given.preferHtml === undefined
    ? filterPages(context, 'extract', extractTask, options)
    : keepBestCopies(context, given.preferHtml, options));
  for (const warning of extractWarnings(notes)) context.report.warn(warning);
}

async function keepBestCopies(context: Streams, field: string, options: Options): Promise<Set<string>> {
  if (!options.isOutsideLoop) {
    throw new UsageError('--prefer-html needs all of its input, so it cannot run inside a loop');
  }
  if (options.select?.length || options.each !== undefined || options.spec) {
    throw new UsageError('--prefer-html compares texts, so it cannot be used with selectors');
  }
  const { output } = context;
  const copies = new BestCopies(field, options.substantial);
  const chooser = {
    encoding: { format: 'ndjson', mainField: 'text' } as const,
    writeEncoded(lines: string | Uint8Array): Promise<void> {
      const records = Buffer.from(lines).toString().split('\n').filter(Boolean);
      return output.write(
        records.map((line) => JSON.parse(line) as DocumentRecord).filter((record) => copies.admit(record)),
      );
    },
  };
  const fields = options.fields && [...options.fields, field, 'text'];
  try {
    return await filterPages({ ...context, output: chooser }, 'extract', extractTask, { ...options, fields });
  } finally {
    for (const record of copies.rest()) await output.write([record]);
  }
}
