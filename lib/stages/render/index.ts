/** `render` as a filter: pages in, the same records out in the same order. */
import { forEachInOrder } from '../../base/in-order.ts';
import { pull } from '../../base/pull.ts';
import type { Page } from '../../page/page.ts';
import { pagesOf, type PageBatch } from '../../page/read.ts';
import type { PageRecord } from '../../records/types.ts';
import type { Messages } from '../stage.ts';
import type { Renderer } from './renderer.ts';

/** Enough for the other tabs to go on behind a slow page. */
const READ_AHEAD_PAGES = 256;

/** With `isInStep`, no page is taken until the one before it has been. */
export function renderPages(
  batches: AsyncIterable<PageBatch>,
  renderer: Renderer,
  onBadInput: Messages['onBadInput'],
  isInStep = false,
): AsyncIterable<PageRecord[]> {
  async function* pages(): AsyncGenerator<Page> {
    for await (const batch of batches) yield* pagesOf(batch, onBadInput);
  }
  return pull<PageRecord[]>((write) =>
    forEachInOrder(
      pages(),
      () => (isInStep ? 1 : READ_AHEAD_PAGES),
      async (page) => (renderer.wants(page) ? renderer.render(page) : page.record),
      (record) => write([record]),
      ({ record }) => (record.body ?? record.body_base64)?.length ?? 0,
    ),
  );
}
