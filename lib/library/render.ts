/** Pages as their scripts leave them. */
import { checkPage, type PageBatch } from '../page/read.ts';
import type * as Records from '../records/types.ts';
import { renderPages } from '../stages/render/index.ts';
import type { RenderOptions as RenderSettings } from '../stages/render/options.ts';
import { Renderer } from '../stages/render/renderer.ts';
import { batchesOf, call, type Stream } from './calls.ts';
import { asWritten, type FilterOptions } from './filters.ts';
import { throughDoor, type FetcherOptions } from './session.ts';
import type { Carrying, PageRecord } from './types.ts';

export interface RenderOptions extends RenderSettings, FetcherOptions, FilterOptions {}

export function render<Input extends object & { url?: string }>(
  pages: Stream<Input>,
  options: RenderOptions = {},
): AsyncGenerator<Carrying<Input, PageRecord>> {
  async function* batches(): AsyncGenerator<PageBatch> {
    for await (const records of batchesOf(pages, 'url', (record) => checkPage(record as Records.PageRecord)))
      yield { records };
  }
  return call(pages, options, (context) =>
    throughDoor(options, context, async function* (door) {
      await using renderer = new Renderer(door, options, context.warn);
      for await (const records of renderPages(batches(), renderer, context.onBadInput, context.isInStep))
        yield asWritten(records, options);
    }),
  );
}
