/** A harvest's output file, with its state beside it. */
import { InputError } from '../../base/errors.ts';
import { createEncoder, fileStart, type Encoding } from '../../records/write/encode.ts';
import { EMPTY_FILE, OutFile, type OutMark } from '../../store/out-file.ts';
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
  const file = await OutFile.open(path);
  let ledger: Ledger | undefined;
  try {
    const state = (ledger = await Ledger.open(`${path}.state`));
    const { header, encode } = await createEncoder(encoding);
    const digest = digestOf([question, encoding]);
    const noted = state.read<OutMark>('out');
    const isAnother = state.read('question') !== digest;
    if (noted?.length && isAnother && !restart) {
      throw new InputError(
        `${JSON.stringify(path)} was begun with another query or format; name another file, or start over with --restart`,
      );
    }
    let mark = file.resumeAt(restart ? EMPTY_FILE : noted);
    if (restart || isAnother) state.clear();
    state.note('out', mark);
    state.note('question', digest);

    async function write(records: JsonRecord[]): Promise<void> {
      const lines = records.map(encode).join('');
      mark = await file.append(mark.length === 0 ? fileStart(encoding) + header + lines : lines);
      state.note('out', mark);
    }
    await use({ ledger, write, isResumable: true });
  } finally {
    ledger?.close();
    file.close();
  }
}
