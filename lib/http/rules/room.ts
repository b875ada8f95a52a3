import type { Rule } from '../hop.ts';

/**
 * A response that was broken off for want of memory is asked for again once it has its room. That is no fault of the
 * server's, so it costs none of the request's tries.
 */
export const waitForRoom: Rule = (next) => async (hop) => {
  const { reservation } = hop.request;
  let outcome = await next(hop);
  while (outcome.isCrowdedOut) {
    await reservation!.takeAgain();
    outcome = await next({ ...hop, isRetry: true });
  }
  if (outcome.error) reservation?.release();
  return outcome;
};
