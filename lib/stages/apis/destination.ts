/** A harvest's output file, with its state beside it. */
import { InputError } from '../../base/errors.ts';
import { createEncoder, fileStart, type Encoding } from '../../records/write/encode.ts';
import { OutFile, type OutMark } from '../../store/out-file.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { HarvestOutput } from './harvest.ts';
import { digestOf, Ledger } from './ledger.ts';

export interface OutOptions {
  encoding: Encoding;
  /** All that decides which results there are. The file takes no others. */
  question: unknown;
  restart?: boolean;
}

/** Carries on with the file at `path` from where `path.state` says, for the length of `use`. */
export async function withOutFile(
  path: string,
  { encoding, question, restart }: OutOptions,
  use: (destination: HarvestOutput) => Promise<void>,
): Promise<void> {
  using file = await OutFile.open(path);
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
    file.resume(noted, fileStart(encoding) + header, restart);
    if (restart || isAnother) ledger.clear();
    ledger.note('out', file.mark);
    ledger.note('question', digest);
    const write = async (records: JsonRecord[]): Promise<void> =>
      ledger.note('out', await file.append(records.map(encode).join('')));
    await use({ ledger, write, isResumable: true });
  } finally {
    ledger.close();
  }
}
