import { failure } from '../../records/failures.ts';
import { isOnlyTry, type Hop, type Outcome, type Rule } from '../hop.ts';
import { OVERLOAD_CODES, type Ending } from '../hosts/pace.ts';
import type { Caller } from '../hosts/lane.ts';
import type { Scheduler } from '../hosts/scheduler.ts';
import { DEFAULTS, type DoorOptions } from '../options.ts';
import type { Pace } from '../types.ts';
import { isRedirect } from './classify.ts';

/** Holds a hop until its host may be asked, and tells the scheduler how it went. */
export function takeTurns(options: DoorOptions, scheduler: Scheduler, caller: Caller): Rule {
  return (next) => async (hop) => {
    const { url, robots, via } = hop;
    const turn = await scheduler.turn({
      url,
      caller,
      pace: paceOf(hop, options),
      isCounted: !robots,
      isUrgent: via.length > 0 || hop.request.isStep === true || hop.request.forPage !== undefined,
    });
    hop.onTurn?.();
    if (turn.error) return { ...turn, isRefused: true };
    let ending: Ending = { isNeutral: true };
    try {
      if (robots && (await robots.isAlreadyCached())) return { error: failure('capped', 'no longer needed') };
      if (isOnlyTry(hop)) await (hop.request.willSendOnce ?? options.willSendOnce)?.(hop.request.url);
      caller.signal.throwIfAborted();
      hop.onWritten = turn.written;
      const outcome = await next(hop);
      caller.signal.throwIfAborted();
      ending = endingOf(outcome, hop);
      if (mayBeLapse(outcome, hop, options)) ending.isNeutral = true;
      return outcome;
    } finally {
      turn.end(ending);
    }
  };
}

export function paceOf(hop: Hop, { delay, perHost }: DoorOptions): Pace {
  const usual = apiPaceOf(hop) ?? DEFAULTS;
  return { delay: Math.max(delay ?? usual.delay, hop.crawlDelay ?? 0), perHost: perHost ?? usual.perHost };
}

/** An API's own pace does not hold on another host to which it redirects. */
export function apiPaceOf({ request, url, via }: Hop): Pace | undefined {
  return via.length === 0 || via[0]!.hostname === url.hostname ? request.api : undefined;
}

/** When a session ends, all the data that its pages ask for may be forbidden at once, by a host that has nothing against us. */
function mayBeLapse({ error }: Outcome, { request: { forPage } }: Hop, { login }: DoorOptions): boolean {
  return error?.code === 'forbidden' && forPage !== undefined && (login !== undefined || forPage.isStale());
}

function endingOf({ error, retryAt, latency, response }: Outcome, { isRetry, robots }: Hop): Ending {
  // A host can refuse every page and still serve robots.txt and redirects, and one page can fail for ever.
  const isNeutral = error?.retryable
    ? isRetry && !OVERLOAD_CODES.has(error.code)
    : robots !== undefined || (response !== undefined && isRedirect(response));
  return { error, latency, isNeutral, waitMs: retryAt && Math.max(retryAt - Date.now(), 0) };
}
