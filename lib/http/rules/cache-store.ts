/** Stored responses, one a file: a line of JSON, then the decoded body. One file is open at a time. */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, InputError, reasonOf } from '../../base/errors.ts';
import type { ResponseHead, WebResponse } from '../types.ts';

const VERSION = 1;

interface EntryHead extends ResponseHead {
  version: number;
  sha256: string;
}

function sha256(data: string | Buffer): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(data).digest('hex');
}

export class Cache {
  constructor(private readonly folder: string) {}

  /** `variant` is everything about a request that could change its answer. It is kept only as a hash. */
  pathOf(variant: unknown): string {
    const key = sha256(JSON.stringify(variant));
    return join(this.folder, key.slice(0, 2), key.slice(2));
  }

  /** A damaged entry is a miss. */
  read(path: string): WebResponse | undefined {
    let bytes: Buffer;
    try {
      bytes = readFileSync(path);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw this.unusable(reasonOf(error));
    }
    const bodyStart = bytes.indexOf('\n') + 1;
    let entry: EntryHead;
    try {
      entry = { ...(JSON.parse(bytes.toString('utf8', 0, bodyStart)) as EntryHead) };
    } catch {
      return undefined;
    }
    const { version, sha256: digest, ...head } = entry;
    if (version > VERSION) {
      throw this.unusable(
        `its format version is ${version}, and this release reads ${VERSION}; upgrade crawlpipe`,
      );
    }
    const body = bytes.subarray(bodyStart);
    return digest === sha256(body) ? { ...head, body } : undefined;
  }

  write(path: string, { body, ...head }: WebResponse): void {
    const entry: EntryHead = { version: VERSION, sha256: sha256(body), ...head };
    const temporary = `${path}.${process.pid}`;
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(temporary, Buffer.concat([Buffer.from(`${JSON.stringify(entry)}\n`), body]));
      renameSync(temporary, path);
    } catch (error) {
      if (existsSync(temporary)) rmSync(temporary);
      throw this.unusable(reasonOf(error));
    }
  }

  private unusable(reason: string): Error {
    return new InputError(`cannot use the cache ${JSON.stringify(this.folder)}: ${reason}`);
  }
}

/** The headers that ask whether a stored response has changed. */
export function conditionsFor({ headers }: ResponseHead): Record<string, string> {
  const { etag, 'last-modified': modified } = headers;
  return {
    ...(typeof etag === 'string' && { 'if-none-match': etag }),
    ...(typeof modified === 'string' && { 'if-modified-since': modified }),
  };
}
