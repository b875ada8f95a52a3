/** A POST may order, post or delete something, so one that may have arrived is not sent again unless its sender says so. */
import { failure } from '../../records/failures.ts';
import { isSafeMethod } from '../../records/request.ts';
import type { Rule } from '../hop.ts';

/**
 * Stands above redirects, since whoever retries a failure further along them would begin with the POST. It turns any
 * such failure into one that nothing retries.
 */
export const sendOnce: Rule = (next) => (hop) => {
  if (isSafeMethod(hop.method) || hop.request.isRepeatable) return next(hop);
  const once = { mayHaveArrived: false };
  return next({ ...hop, once }).then((outcome) => {
    const { error } = outcome;
    if (!once.mayHaveArrived || !error) return outcome;
    if (!error.retryable) return { ...outcome, isTemporary: undefined };
    const message = `the ${hop.method} may have arrived, so it is not sent again: ${error.message}`;
    return { response: outcome.response, url: outcome.url, error: failure('maybe_sent', message) };
  });
};
