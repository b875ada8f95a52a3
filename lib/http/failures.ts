/** Every reason for which a URL can fail. The codes are stable, and the manual lists them all. */
import type { Failure, FailureKind } from '../records/types.ts';

const KINDS = {
  // No request was made for these.
  capped: 'transient',
  host_stopped: 'transient',
  host_waiting: 'transient',

  // The loop.
  out_of_scope: 'permanent',
  trap: 'permanent',
  unsupported_type: 'permanent',
} satisfies Record<string, FailureKind>;

export type FailureCode = keyof typeof KINDS;

export function failure(code: FailureCode, message: string): Failure {
  const kind: FailureKind = KINDS[code];
  return { kind, code, message, retryable: kind === 'transient' };
}

/** Whether the URL was left untried, so that the failure says nothing about it. */
export function wasUntried({ code }: Failure): boolean {
  return code === 'capped' || code === 'host_stopped' || code === 'host_waiting';
}

/** Whether a site refused us, fell over or ran out of quota, so that the command should exit with 75. */
export function leavesWork({ code, retryable }: Failure): boolean {
  return retryable && code !== 'capped';
}
