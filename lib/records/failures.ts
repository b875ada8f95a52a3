/** Every reason for which a URL can fail. The codes are stable, and the manual lists them all. */
import { withVisibleControls } from '../base/terminal.ts';
import type { Failure, FailureKind, FailureRecord } from './types.ts';

export const KINDS = {
  // No request was made for these.
  capped: 'transient',
  host_stopped: 'transient',
  host_waiting: 'transient',
  not_cached: 'transient',

  // Our own rules.
  bad_url: 'permanent',
  private_address: 'blocked',
  robots_disallowed: 'blocked',
  robots_unreachable: 'transient',

  // The network.
  dns_not_found: 'transient',
  dns_failed: 'transient',
  connection_failed: 'transient',
  connection_lost: 'transient',
  proxy_failed: 'transient',
  tls_failed: 'transient',
  bad_certificate: 'permanent',
  timeout: 'transient',
  maybe_sent: 'permanent',

  // The response.
  bad_response: 'transient',
  headers_too_large: 'permanent',
  truncated: 'transient',
  bad_encoding: 'permanent',
  too_large: 'permanent',
  bad_redirect: 'permanent',
  too_many_redirects: 'permanent',

  // The server's answer.
  not_found: 'permanent',
  client_error: 'permanent',
  unauthorized: 'blocked',
  forbidden: 'blocked',
  challenge: 'blocked',
  rate_limited: 'transient',
  unavailable: 'transient',
  server_error: 'transient',

  // Files.
  no_file: 'permanent',
  bad_dest: 'permanent',
  dest_taken: 'permanent',
  wrong_type: 'permanent',
  wrong_size: 'permanent',
  wrong_checksum: 'permanent',
  damaged_file: 'permanent',
  missing_file: 'permanent',

  // Forms and logins.
  bad_request: 'permanent',
  bad_form: 'permanent',
  login_required: 'transient',
  login_failed: 'blocked',

  // Scripts.
  needs_javascript: 'permanent',
  render_failed: 'permanent',

  // Extraction.
  pdf_broken: 'permanent',
  pdf_encrypted: 'permanent',
  pdf_no_text: 'permanent',
  pdf_undecodable: 'permanent',
  office_broken: 'permanent',
  office_encrypted: 'permanent',
  too_complex: 'permanent',
  reader_failed: 'permanent',
  selector_failed: 'permanent',
  file_unreadable: 'permanent',

  // An API's answer.
  api_error: 'permanent',
  cursor_expired: 'transient',
  quota_spent: 'transient',
  restricted: 'blocked',
  withdrawn: 'blocked',

  // The loop.
  crashed: 'permanent',
  out_of_scope: 'permanent',
  trap: 'permanent',
  unsupported_type: 'permanent',
  unknown_layer: 'permanent',
} satisfies Record<string, FailureKind>;

export type FailureCode = keyof typeof KINDS;

export function failure(code: FailureCode, message: string): Failure {
  const kind: FailureKind = KINDS[code];
  return { kind, code, message, retryable: kind === 'transient' };
}

/** A loop stops asking for a URL in every run once it has had a passing answer in this many. */
export const MAX_RUNS = 5;

/** Whether the URL was left untried, so that the failure says nothing about it. */
export function wasUntried({ code }: Failure): boolean {
  return code === 'capped' || code === 'host_stopped' || code === 'host_waiting';
}

/** Whether a site refused us, fell over or ran out of quota, so that the command should exit with 75. */
export function leavesWork({ code, retryable }: Failure): boolean {
  return retryable && code !== 'capped' && code !== 'not_cached' && code !== 'dns_not_found';
}

/** The failure that a status of 400 or more stands for. */
export function statusFailure(status: number, statusText = ''): Failure {
  const code = STATUS_CODES[status] ?? (status < 500 ? 'client_error' : 'server_error');
  return failure(code, `HTTP ${status} ${withVisibleControls(statusText.slice(0, 60))}`.trim());
}

const STATUS_CODES: Record<number, FailureCode> = {
  401: 'unauthorized',
  402: 'forbidden',
  403: 'forbidden',
  404: 'not_found',
  407: 'proxy_failed',
  408: 'timeout',
  410: 'not_found',
  425: 'unavailable',
  429: 'rate_limited',
  451: 'forbidden',
  503: 'unavailable',
};

/** Carries a failure out of a callback or a stream. */
export class FailureError extends Error {
  readonly failure: Failure;

  constructor(code: FailureCode | Failure, message = '') {
    super(typeof code === 'string' ? message : code.message);
    this.failure = typeof code === 'string' ? failure(code, message) : code;
  }
}

/** What a failure adds to the record of its input. */
export function failureFields({
  status,
  error,
  retryAt,
}: {
  status?: number;
  error: Failure;
  retryAt?: number;
}): Pick<FailureRecord, 'status' | 'error' | 'retry_at'> {
  return { ...(status && { status }), error, ...(retryAt && { retry_at: new Date(retryAt).toISOString() }) };
}

/** The closing line of a run, from the number of its failures by code. */
export function describeFailures(failures: ReadonlyMap<string, number>): string {
  const counts = [...failures].sort(([, a], [, b]) => b - a);
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  return `${total} failed: ${counts.map(([code, count]) => `${count} ${code}`).join(', ')}`;
}
