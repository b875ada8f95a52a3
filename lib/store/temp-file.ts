import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import type { WriteFileOptions } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const BLOCK_BYTES = 1 << 20;

/** Opens a file that has no name, so that not even kill -9 leaves it behind. */
export function openTempFile(folder = tmpdir()): number {
  const path = join(folder, `.crawlpipe-${randomUUID()}`);
  const file = openSync(path, 'ax+', 0o600);
  unlinkSync(path);
  return file;
}

/** Writes a whole file so that no reader sees a part of it. */
export function replaceFile(path: string, data: string | Buffer, options?: WriteFileOptions): void {
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, data, options);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Bytes that can be read more than once: in memory while they are few, then in a temporary file. */
export class Spool {
  length = 0;
  private held: Buffer[] = [];
  private file?: number;

  constructor(private readonly folder: string) {}

  write(chunk: Buffer): void {
    this.length += chunk.length;
    this.held.push(chunk);
    if (this.length <= BLOCK_BYTES) return;
    this.file ??= openTempFile(this.folder);
    for (const part of this.held.splice(0)) writeFileSync(this.file, part);
  }

  *blocks(): Generator<Buffer, void> {
    if (this.file === undefined) yield Buffer.concat(this.held);
    for (let position = 0; this.file !== undefined && position < this.length; position += BLOCK_BYTES) {
      const block = Buffer.allocUnsafe(BLOCK_BYTES);
      yield block.subarray(0, readSync(this.file, block, 0, BLOCK_BYTES, position));
    }
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }
}
