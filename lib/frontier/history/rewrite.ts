/** Parts an output file into the versions that stand and those that go to FILE.history. */
import { existsSync, statSync, truncateSync } from 'node:fs';
import type { Format } from '../../records/write/encode.ts';
import { BlockWriter } from '../../store/block-writer.ts';
import type { OutFile } from '../../store/out-file.ts';
import type { Ledger, StoredVersion } from '../ledger.ts';
import { recordsIn, stamped, withCells } from './lines.ts';

const BATCH_SIZE = 5000;

const historyOf = (out: OutFile): string => `${out.path}.history`;

export const historyLength = (out: OutFile): number =>
  existsSync(historyOf(out)) ? statSync(historyOf(out)).size : 0;

/** Takes back what a dead run added to the history, since the file still has it. */
export function cutHistory(out: OutFile, length: number): void {
  if (historyLength(out) > length) truncateSync(historyOf(out), length);
}

/** Appends the leaving versions to the history and writes the others to the file's successor. The file is only read. */
export async function partVersions(
  out: OutFile,
  file: number,
  ledger: Ledger,
  format: Format,
): Promise<void> {
  const isNew = historyLength(out) === 0;
  using history = new BlockWriter(historyOf(out), 'a', out.mode);
  using successor = new BlockWriter(out.successorPath, 'w', out.mode);
  if (isNew && out.header !== '') history.write(withCells(out.header, format, 'replaced_at', 'gone_at'));
  // The versions lie end to end after the header.
  let [offset, copied] = [Buffer.byteLength(out.header), 0];
  function copyUpTo(end: number): void {
    for (const block of out.blocksFrom(copied, end)) successor.write(block);
  }
  let versions: StoredVersion[] = [];
  while ((versions = await ledger.versions(file, versions.at(-1)?.position ?? -1, BATCH_SIZE)).length > 0) {
    for (const { length, isLeaving, ending, ended } of versions) {
      if (isLeaving) {
        copyUpTo(offset);
        copied = offset + length;
        for (const line of recordsIn(out.blocksFrom(offset, copied), format))
          history.write(stamped(line.toString(), format, ending!, ended!));
      }
      offset += length;
    }
  }
  if (offset !== out.mark.length)
    throw new Error(`the frontier accounts for ${offset} of the ${out.mark.length} bytes of ${out.path}`);
  copyUpTo(offset);
  history.sync();
  successor.sync();
}
