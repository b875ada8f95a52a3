/** An empty shell is a failure, so that it is not taken for a page with nothing to say. */
import { emptinessOf, ENOUGH_TEXT } from '../../html/shell.ts';
import type { Page } from '../../page/page.ts';
import { failure } from '../../records/failures.ts';
import { isEmpty, withFields } from '../../records/fields.ts';
import type { DocumentRecord, JsonRecord } from '../../records/types.ts';

/** A document with more text than a shell's menu and messages is spared a second look at its markup. */
export function isShort({ text }: DocumentRecord): boolean {
  return typeof text !== 'string' || text.length < 3 * ENOUGH_TEXT;
}

/** `picked` is what selectors found, which may be all that the user wants of a shell: its scripts' data, for instance. */
export function shellFailure(
  page: Page,
  record: DocumentRecord,
  picked: JsonRecord = {},
): DocumentRecord | undefined {
  if (page.kind !== 'html' || page.record.rendered === true) return undefined;
  if (Object.entries(picked).some(([name, value]) => !name.endsWith('layer') && !isEmpty(value)))
    return undefined;
  if (!emptinessOf(page.html)?.isShell) return undefined;
  const message =
    'the page is empty until its scripts run; use crawl --render, or put render after fetch-polite';
  return withFields(record, { error: failure('needs_javascript', message) });
}
