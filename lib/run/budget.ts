/** What reading one page may cost, and the failure that it becomes when it costs more or goes wrong. */
import { codeOf, InputError, messageOf, UsageError } from '../base/errors.ts';
import { HUGE_BYTES } from '../base/garbage.ts';
import { Page } from '../page/page.ts';
import { failure, FailureError } from '../records/failures.ts';
import { scalarText } from '../records/exact-json.ts';
import { withFields } from '../records/fields.ts';
import type { Failure } from '../records/types.ts';
import { OverBudget, type Budget } from '../threads/apart.ts';

/** A larger page is read in a thread apart, because its tree could fill the heap of the process. */
export const LARGE_PAGE_LENGTH = 4_000_000;
/** A batch takes milliseconds. After this long, the page that is being read starts again in the thread apart. */
export const IN_PLACE_MS = 2000;

export function lengthOf({ record: { body, body_base64: encoded } }: Page): number {
  return typeof body === 'string' ? body.length : typeof encoded === 'string' ? 0.75 * encoded.length : 0;
}

export function budgetFor(page: Page, length = lengthOf(page)): Budget {
  // A record of fetch-files has its body on disk.
  const megabytes = (length || Number(scalarText(page.record.size)) || 0) / 1e6;
  // What is not text is packed, and so takes longer for its size.
  const isText = typeof page.record.body === 'string';
  const seconds = isText ? 5 + 3 * megabytes : 60 + 10 * megabytes;
  return {
    seconds: Math.round(seconds),
    megabytes: Math.round(256 + 20 * megabytes),
    isLast: isText && length >= HUGE_BYTES,
  };
}

/** Throws `error` again if the user or the machine is at fault, since it would then fail every page. */
export function failedPage(
  { body, body_base64, headers, links, ...record }: Page['record'],
  error: unknown,
): Page {
  const isMachine =
    error instanceof Error &&
    ('syscall' in error || /MODULE_NOT_FOUND|WORKER_INIT/.test(codeOf(error) ?? ''));
  if (isMachine || error instanceof InputError || error instanceof UsageError) throw error;
  return new Page(withFields(record, { error: failureOf(error) }));
}

function failureOf(error: unknown): Failure {
  if (error instanceof FailureError) return error.failure;
  if (error instanceof OverBudget)
    return failure('too_complex', `the page takes more than ${error.message} to read`);
  const isTooMuch = error instanceof RangeError || codeOf(error) === 'ERR_STRING_TOO_LONG';
  return failure(isTooMuch ? 'too_complex' : 'reader_failed', `the page cannot be read: ${messageOf(error)}`);
}
