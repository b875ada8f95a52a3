/** The filters, which use every core as their commands do. */
import { pull } from '../base/pull.ts';
import { checkPage, type PageBatch } from '../page/read.ts';
import { describeFailures } from '../records/failures.ts';
import { keepOrder, setOrder } from '../records/order.ts';
import type * as Records from '../records/types.ts';
import { pickFields } from '../records/write/encode.ts';
import { runExtract, type BestCopyOptions } from '../run/extract.ts';
import { runFilter, type FilterContext } from '../run/filter.ts';
import { runDedupe, settingsOf, type DedupeOptions as DedupeSettings } from '../stages/dedupe/index.ts';
import { blockOf, type Lines } from '../stages/dedupe/input.ts';
import { recordsOf } from '../stages/dedupe/output.ts';
import type { ExtractOptions as ExtractSettings } from '../stages/extract/stage.ts';
import type { FormOptions as FormSettings } from '../stages/forms/stage.ts';
import type { AssetOptions, LinkOptions as LinkSettings } from '../stages/links/find.ts';
import linksStage from '../stages/links/stage.ts';
import { using } from '../stages/stage.ts';
import type { WordCount, WordOptions as WordSettings } from '../stages/words/list.ts';
import wordsStage from '../stages/words/stage.ts';
import { call, largeBatchesOf, type Call, type CallOptions, type Stream } from './calls.ts';
import type { Carrying, Extracted, FormRecord, LinkRecord, PageRecord, UrlRecord } from './types.ts';

export interface FilterOptions extends CallOptions {
  /** Give only these fields. The work for the others is skipped. */
  fields?: string[];
}
export interface LinkOptions extends Omit<LinkSettings, 'homeUrls'>, AssetOptions, FilterOptions {}
export interface ExtractOptions<Selector extends string = string>
  extends Omit<ExtractSettings, 'try' | 'select'>, BestCopyOptions, FilterOptions {
  /** Each is `NAME=CSS`, or `NAME[]=CSS` for all matches. */
  select?: Selector[];
}
export interface FormOptions extends FormSettings, FilterOptions {}
export interface WordOptions extends WordSettings, CallOptions {}
export interface DedupeOptions extends DedupeSettings, FilterOptions {}

/** What a filter reads. It need have no field in common with a page, so `object` is part of it. */
type PageInput = object & { url?: string };

export function links<Input extends PageInput>(
  pages: Stream<Input>,
  options: LinkOptions & { keep: true },
): AsyncGenerator<Input & Pick<PageRecord, 'links'>>;
export function links<Input extends PageInput>(
  pages: Stream<Input>,
  options?: LinkOptions & { keep?: false },
): AsyncGenerator<Carrying<Input, LinkRecord>>;
export function links(pages: Stream<object>, options: LinkOptions = {}): AsyncGenerator<object> {
  return filter(pages, options, (batches, context) =>
    runFilter(batches, [using(linksStage, options)], context),
  );
}

export function extract<Input extends PageInput, const Selector extends string = never>(
  pages: Stream<Input>,
  options: ExtractOptions<Selector> = {},
): AsyncGenerator<Extracted<Input, Selector>> {
  return filter(pages, options, (batches, context) => runExtract(batches, options, context));
}

/** With `form`, `set` or `submit`, the URL records that send a form; otherwise the forms of the pages. */
export function forms<Input extends PageInput>(
  pages: Stream<Input>,
  options: FormOptions & { list?: false } & ({ form: string } | { set: string[] } | { submit: string }),
): AsyncGenerator<Carrying<Input, UrlRecord>>;
export function forms<Input extends PageInput>(
  pages: Stream<Input>,
  options?: FormOptions,
): AsyncGenerator<Carrying<Input, FormRecord>>;
export function forms(pages: Stream<object>, options: FormOptions = {}): AsyncGenerator<object> {
  return filter(pages, options, async (batches, context) => {
    const { default: stage } = await import('../stages/forms/stage.ts');
    await runFilter(batches, [using(stage, options)], context);
  });
}

export async function words<const By extends string = never>(
  pages: Stream<object>,
  options: WordOptions & { by?: By } = {},
): Promise<(WordCount & Record<By, unknown>)[]> {
  const counts = filter<WordCount & Record<By, unknown>>(
    pages,
    { ...options, fields: undefined },
    (batches, context) => runFilter(batches, [using(wordsStage, options)], context),
  );
  return Array.fromAsync(counts);
}

export function dedupe<Input extends object>(
  records: Stream<Input>,
  options: DedupeOptions = {},
): AsyncGenerator<
  Input & {
    duplicate?: boolean;
    duplicate_of?: string | null;
    similarity?: number;
    key?: string;
    duplicate_paragraphs?: string[];
  }
> {
  const settings = settingsOf(options);
  return call(records, options, (context) => {
    async function* blocks(): AsyncGenerator<Lines> {
      for await (const batch of largeBatchesOf(records, (record) => record, context))
        yield { block: blockOf(batch) };
    }
    return pull<object[]>((write) =>
      runDedupe(
        blocks(),
        settings,
        { write: (judged) => write(asWritten(recordsOf(judged, settings), options)) },
        context,
      ),
    );
  });
}

function filter<Item extends object>(
  pages: Stream<object>,
  options: FilterOptions,
  run: (batches: AsyncIterable<PageBatch>, context: FilterContext) => Promise<void>,
): AsyncGenerator<Item> {
  return call(pages, options, (context) => {
    const encoding = { format: 'ndjson', mainField: 'url', fields: options.fields } as const;
    return pull<object[]>(async (write) => {
      const failures = new Map<string, number>();
      await run(pageBatchesOf(pages, context), {
        ...context,
        output: { encoding, write: (records) => write(asWritten(records, options)) },
        onFailure: (code) => failures.set(code, (failures.get(code) ?? 0) + 1),
      });
      if (failures.size > 0) context.warn(describeFailures(failures));
    });
  });
}

export async function* pageBatchesOf(pages: Stream<object>, context: Call): AsyncGenerator<PageBatch> {
  const check = (record: Records.JsonRecord): Records.PageRecord => checkPage(record as Records.PageRecord);
  for await (const records of largeBatchesOf(pages, check, context)) {
    context.signal.throwIfAborted();
    yield { records };
  }
}

/** Records as a command would write them: with the chosen fields, and none that is undefined. */
export function asWritten(records: Records.JsonRecord[], { fields }: FilterOptions): object[] {
  return records.map((given) => {
    const record = fields ? setOrder(pickFields(given, fields), fields) : given;
    if (!Object.values(record).includes(undefined)) return record;
    return keepOrder(
      Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)),
      record,
    );
  });
}
