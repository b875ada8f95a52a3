/** A harvest's output file, with its state beside it. */
import { InputError } from '../../base/errors.ts';
import { createEncoder, fileStart, type Encoding } from '../../records/write/encode.ts';
import { OutFile, type OutMark } from '../../store/out-file.ts';
import { setAsideIfDamaged } from '../../store/sqlite.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { HarvestOutput } from './harvest.ts';
import { digestOf, Ledger } from './ledger.ts';

export interface OutOptions {
  encoding: Encoding;
  /** All that decides which results there are. The file takes no others. */
  question: unknown;
  restart?: boolean;
  warn: (message: string) => void;
}

/** Carries on with the file at `path` from where `path.state` says, for the length of `use`. */
export async function withOutFile(
  path: string,
  { encoding, question, restart, warn }: OutOptions,
  use: (destination: HarvestOutput) => Promise<void>,
): Promise<void> {
  using file = await OutFile.open(path);
  if (restart) await setAsideIfDamaged(`${path}.state`, true);
  const ledger = await Ledger.open(`${path}.state`);
  try {
    const { header, encode } = await createEncoder(encoding);
    const digest = digestOf([question, encoding]);
    const noted = ledger.read<OutMark>('out');
    const isAnother = ledger.read('question') !== digest;
    if (noted?.length && isAnother && !restart) {
      throw new InputError(
        `${JSON.stringify(path)} was begun with another query or format; name another file, or start over with --restart`,
      );
    }
    file.header = fileStart(encoding) + header;
    if (!restart) file.resume(noted, warn);
    if (restart || isAnother) ledger.clear();
    if (restart) file.empty();
    // A page of results can have any size, so the file has a limit only between runs.
    ledger.noteDurably('out', file.mark);
    ledger.note('question', digest);
    const write = async (records: JsonRecord[]): Promise<void> =>
      ledger.note('out', await file.append(records.map(encode).join('')));
    await use({ ledger, write, isResumable: true });
    if (ledger.read<OutMark>('out')!.length === file.mark.length)
      ledger.note('out', { ...file.mark, limit: file.mark.length });
  } finally {
    ledger.close();
  }
}
