/** Database URLs. No message may quote one, since it can hold a password. */
import { codeOf, messageOf, UsageError } from '../base/errors.ts';
import { checkedOptions, type ServerKind } from './url-options.ts';

const CONNECT_TIMEOUT_SECONDS = 10;
/** Names a server that a parent process has reached, so that its absence is an outage to wait out and no mistake. */
export const SEEN_SERVER_VARIABLE = 'CRAWLPIPE_SEEN_SERVER';

export interface ServerAddress {
  kind: ServerKind;
  /** With the password, wherever that came from. */
  url: string;
  /** Without it. */
  name: string;
  connectTimeoutMs: number;
}

export type Address = ServerAddress | { kind: 'sqlite'; name: string };

export function parseAddress(text: string, environment = process.env): Address {
  const path = /^sqlite:(?:\/\/)?(.*)/is.exec(text)?.[1];
  if (/\?[\w-]+=/.test(path ?? '')) throw new UsageError('sqlite:FILE takes no options after "?"');
  if (path?.trim()) return { kind: 'sqlite', name: path };
  if (!/^(?:mariadb|mysql|postgres(?:ql)?):\/\//i.test(text)) {
    throw new UsageError(
      'expected a database first: sqlite:FILE, mariadb://USER@HOST/NAME or postgres://USER@HOST/NAME',
    );
  }
  const url = URL.parse(text);
  if (
    !url ||
    url.hash !== '' ||
    `${url.pathname}${url.search}`.includes('@') ||
    /%(?![\da-f]{2})/i.test(text)
  ) {
    throw new UsageError(
      'not a valid database URL; give a password with special characters in CRAWLPIPE_DB_PASSWORD',
    );
  }
  const kind = url.protocol.startsWith('postgres') ? 'postgres' : 'mariadb';
  if (kind === 'mariadb' && url.pathname.length < 2)
    throw new UsageError('the URL names no database: end it in /NAME');
  const name = `${url.protocol}//${url.username && `${url.username}@`}${url.host}${url.pathname}`;
  // The driver for PostgreSQL reads PGPASSWORD and ~/.pgpass by itself.
  const password =
    environment.CRAWLPIPE_DB_PASSWORD ?? (kind === 'mariadb' ? environment.MYSQL_PWD : undefined);
  if (password) url.password ||= encodeURIComponent(password);
  const options = checkedOptions(url.searchParams, kind);
  url.search = options.toString();
  const connectTimeoutMs = 1000 * Number(options.get('connect_timeout') ?? CONNECT_TIMEOUT_SECONDS);
  return { kind, url: url.href, name, connectTimeoutMs };
}

/** A driver's error on one line. A host with several addresses fails with a code and no message. */
export function databaseReason(error: unknown): string {
  const message = messageOf(error).replace(/\s+/g, ' ');
  return /^SASL.*password must be/.test(message)
    ? 'no password given'
    : message || (codeOf(error) ?? 'no answer');
}

export function isPostgres(location: string | undefined): location is string {
  return /^postgres(?:ql)?:/i.test(location ?? '');
}

/** The server that keeps a frontier or the hosts' state. Undefined for a path. */
export function stateServer(location: string | undefined): ServerAddress | undefined {
  if (/^postgres(?:ql)?:\/\//i.test(location ?? '')) return parseAddress(location!) as ServerAddress;
  // A mistyped URL must not become the name of a file, with its password in it.
  if (/^\s*[a-z][\w+]+:\/|^postgres(?:ql)?:/i.test(location ?? ''))
    throw new UsageError('state is kept at a path, or at postgres://USER@HOST/NAME');
  return undefined;
}
