/** Stored responses, one a file: a line of JSON, then the decoded body. */
import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, InputError, reasonOf } from '../../base/errors.ts';
import { checkVersion } from '../../store/sqlite.ts';
import { replaceFile } from '../../store/temp-file.ts';
import type { ResponseHead, WebResponse } from '../types.ts';

const VERSION = 1;

type EntryHead = ResponseHead & { version: number; sha256: string };

export class Cache {
  constructor(private readonly folder: string) {}

  /** `variant` is everything about a request that could change its answer. It is kept only as a hash. */
  pathOf(variant: unknown): string {
    const key = hash('sha256', JSON.stringify(variant));
    return join(this.folder, key.slice(0, 2), key.slice(2));
  }

  /** In bytes; 0 if there is no entry. */
  sizeOf(path: string): number {
    try {
      return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    } catch (error) {
      throw this.unusable(error);
    }
  }

  /** A damaged entry is a miss. */
  read(path: string): WebResponse | undefined {
    try {
      const bytes = readFileSync(path);
      const bodyStart = bytes.indexOf('\n') + 1;
      const { version, sha256, ...head } = {
        ...JSON.parse(bytes.toString('utf8', 0, bodyStart)),
      } as EntryHead;
      if (version > VERSION) checkVersion(version, VERSION);
      const body = bytes.subarray(bodyStart);
      return sha256 === hash('sha256', body) ? { ...head, body } : undefined;
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || error instanceof SyntaxError) return undefined;
      throw this.unusable(error);
    }
  }

  write(path: string, { body, ...head }: WebResponse): void {
    const entry: EntryHead = { version: VERSION, sha256: hash('sha256', body), ...head };
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      replaceFile(path, Buffer.concat([Buffer.from(`${JSON.stringify(entry)}\n`), body]));
    } catch (error) {
      throw this.unusable(error);
    }
  }

  private unusable(error: unknown): Error {
    return new InputError(`cannot use the cache ${JSON.stringify(this.folder)}: ${reasonOf(error)}`);
  }
}
