/** What can be set on the door, and what holds when it is not. Times are in seconds. */
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { MemoryLimits } from './memory.ts';
import type { LoginPages } from './types.ts';

export const CACHE_MODES = ['off', 'use', 'refresh', 'only'] as const;

/** Gives a name's addresses, or rejects with a system error such as ENOTFOUND. */
export type DnsResolver = (hostname: string) => Promise<{ address: string; family: number }[]>;

/** The options of the commands that make requests, as the library takes them. */
export interface RequestOptions {
  /** Required, except for loopback. */
  userAgent?: string;
  /** Unset, this and `perHost` give way to the pace of an API. */
  delay?: number;
  perHost?: number;
  concurrency?: number;
  /** Unset, it starts anew with each megabyte that goes to a sink. */
  timeout?: number;
  maxTries?: number;
  /** Unset, a body that goes to a sink has no limit. */
  maxBytes?: number;
  robotsUnreachable?: 'disallow' | 'allow';
  cache?: (typeof CACHE_MODES)[number];
  cacheDir?: string;
  log?: string;
  warc?: string;
  maxRequests?: number;
  testMode?: boolean;
  for?: number;
  allowPrivate?: boolean;
  stateDir?: string;
  /** Each as `Name: value`. */
  header?: string[];
  /** As `user:password`. */
  basicAuth?: string;
  /** Where `header` and `basicAuth` go. Unset, the URLs that no link led to must have one origin, which gets them. */
  authOrigin?: string[];
  /** The URL of a page with a password form. */
  login?: string;
  /** As `user:password`. */
  loginAs?: string;
  /** A cookies.txt file to start from. */
  cookies?: string;
  noCookies?: boolean;
  caFile?: string;
  signal?: AbortSignal;
  onWarning?: (message: string) => void;
}

export interface DoorOptions extends RequestOptions {
  /** Where the proxy variables are read. */
  env?: NodeJS.ProcessEnv;
  resolve?: DnsResolver;
  loginPages?: LoginPages;
  memoryLimits?: MemoryLimits;
  /** What earlier sessions of the same run have used of `maxRequests` and `for`. */
  soFar?: { requests: number; startedAt: number };
  /** Keeps cookies, and the origins that get the user's headers, for later sessions of the same run. */
  sessionFile?: string;
  /** Awaited before a request that must not be sent twice goes out, so that a frontier can remember it. */
  willSendOnce?: (url: string) => Promise<void>;
  onVisit?: (url: string) => void;
}

export const DEFAULTS = {
  delay: 2,
  perHost: 1,
  concurrency: 256,
  timeout: 300,
  maxTries: 3,
  maxBytes: 50_000_000,
  robotsUnreachable: 'disallow',
  cache: 'off',
} as const satisfies DoorOptions;

/** A page's scripts may hold a request open for news that never comes. */
export const PAGE_RESOURCE_TIMEOUT = 30;
export const LOOPBACK_USER_AGENT = 'crawlpipe';
export const TEST_MODE_REQUESTS = 10;
export const ROBOTS_LIFETIME_MS = 86_400_000;
export const HOST_LIFETIME_MS = 30 * 86_400_000;

export function stateDirOf({ stateDir }: Pick<DoorOptions, 'stateDir'>): string {
  return stateDir ?? xdgFolder('XDG_STATE_HOME', '.local/state');
}

export function cacheDirOf({ cacheDir }: DoorOptions): string {
  return cacheDir ?? xdgFolder('XDG_CACHE_HOME', '.cache');
}

function xdgFolder(variable: string, underHome: string): string {
  const base = process.env[variable] ?? '';
  return join(isAbsolute(base) ? base : join(homedir(), underHome), 'crawlpipe');
}
