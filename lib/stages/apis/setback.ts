import type { WebFailure } from '../../http/types.ts';

export function timeText(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}

/** How far a harvest got, what stopped it, and when to come back. */
export function describeSetback(
  { error, retryAt }: WebFailure,
  written: number,
  total: number | undefined,
): string {
  const extent = `incomplete after ${written}${total === undefined ? '' : ` of ${total}`} records`;
  const renewal = error.code === 'quota_spent' ? 'it renews at' : 'try again after';
  return `${extent}: ${error.message}${retryAt ? `; ${renewal} ${timeText(retryAt)}` : ''}`;
}
