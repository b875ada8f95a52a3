import { setTimeout as sleep } from 'node:timers/promises';
import { isOnlyTry, type Outcome, type Rule } from '../hop.ts';
import { DEFAULTS, type DoorOptions } from '../options.ts';
import type { Caps } from './limits.ts';

const FIRST_WAIT_MS = 250;
const MAX_WAIT_MS = 30_000;

export function retry(options: DoorOptions, caps: Caps, signal: AbortSignal): Rule {
  const { maxTries = DEFAULTS.maxTries, robotsUnreachable } = options;
  return (next) => async (hop) => {
    const allowedTries = hop.robots && robotsUnreachable === 'allow' ? 1 : maxTries;
    let outcome = await next(hop);
    for (let tries = 1; tries < allowedTries && isWorthRetrying(outcome) && !caps.isTimeUp; tries++) {
      if (isOnlyTry(hop) && outcome.wasWritten) break;
      const waitMs = Math.min(FIRST_WAIT_MS * 2 ** (tries - 1), MAX_WAIT_MS);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      const again = await next({ ...hop, isRetry: true });
      if (again.isRefused) return { ...outcome, retryAt: again.retryAt ?? outcome.retryAt };
      outcome = again;
    }
    return outcome;
  };
}

function isWorthRetrying({ error, isRefused }: Outcome): boolean {
  return (
    Boolean(error?.retryable) && !isRefused && error!.code !== 'capped' && error!.code !== 'dns_not_found'
  );
}
