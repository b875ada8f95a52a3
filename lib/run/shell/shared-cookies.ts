/** Hands the cookies that came with a page from a pipeline's fetcher to its `render`, whose scripts may need them. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Door, SharedSession } from '../../http/types.ts';
import { replaceFile } from '../../store/temp-file.ts';
import { loopSocket } from './protocol.ts';

/** Set in the environment of a pipeline that has `render` in it. */
export const RENDERS_VARIABLE = 'CRAWLPIPE_LOOP_RENDERS';

export const hasRender = (pipeline: string): boolean =>
  /(?:^|[|/])\s*(?:crawlpipe\s+)?render(?![^\s|])/.test(pipeline);

/** Undefined where nothing would read it, since writing it takes time. */
function cookieFile(): string | undefined {
  const socket = process.env[RENDERS_VARIABLE] && loopSocket();
  return socket && join(dirname(socket), 'cookies.json');
}

export function offerCookies(door: Door): void {
  const path = cookieFile();
  if (path) replaceFile(path, JSON.stringify(door.offerSession()), { mode: 0o600 });
}

export function takeCookies(door: Door): void {
  const path = cookieFile();
  if (path && existsSync(path)) door.takeSession(JSON.parse(readFileSync(path, 'utf8')) as SharedSession);
}
