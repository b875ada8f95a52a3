/** A harvest's output file, with its state beside it. */
import { statSync } from 'node:fs';
import { codeOf, InputError } from '../../base/errors.ts';
import { createEncoder, fileStart, type Encoding } from '../../records/write/encode.ts';
import { OutFile, type OutMark } from '../../store/out-file.ts';
import { setAsideIfDamaged } from '../../store/sqlite.ts';
import type { HarvestOutput } from './harvest.ts';
import { digestOf, Ledger } from './ledger.ts';

export interface OutOptions {
  encoding: Encoding;
  /** All that decides which results there are. The file takes no others. */
  question: unknown;
  restart?: boolean;
  warn: (message: string) => void;
}

/**
 * Carries on with the file at `path` from where `path.state` says, for the length of `use`. A restart waits for the
 * service's first answer, since only that shows that the query, the key and the address are right.
 */
export async function withOutFile(
  path: string,
  { encoding, question, restart, warn }: OutOptions,
  use: (destination: HarvestOutput) => Promise<void>,
): Promise<void> {
  using file = await OutFile.open(path);
  using ledgers = new DisposableStack();
  const { header, encode } = await createEncoder(encoding);
  file.header = fileStart(encoding) + header;
  const digest = digestOf([question, encoding]);
  const [name, statePath] = [JSON.stringify(path), `${path}.state`];

  async function openState(): Promise<Ledger> {
    if (restart) await setAsideIfDamaged(statePath, true);
    const ledger = ledgers.use(await Ledger.open(statePath));
    const noted = ledger.read<OutMark>('out');
    const isAnother = ledger.read('question') !== digest;
    if (noted?.length && isAnother && !restart)
      throw new InputError(
        `${name} was begun with another query, format or fields; name another file, or start over with --restart`,
      );
    if (!restart) file.resume(noted, warn);
    if (restart || isAnother) ledger.clear();
    if (restart) file.empty();
    // A page of results can have any size, so the file has a limit only between runs.
    ledger.noteDurably('out', file.mark);
    ledger.note('question', digest);
    return ledger;
  }

  let isWaiting = restart;
  try {
    const output: HarvestOutput = {
      ledger: isWaiting ? ledgers.use(await Ledger.open()) : await openState(),
      async prepare() {
        if (isWaiting) [output.ledger, isWaiting] = [await openState(), false];
      },
      write: async (records) => output.ledger.note('out', await file.append(records.map(encode).join(''))),
      isResumable: true,
      advice: () => `the same command${restart && !isWaiting ? ' without --restart' : ''} carries on`,
    };
    await use(output);
    if (output.ledger.read<OutMark>('out')?.length === file.mark.length)
      output.ledger.note('out', { ...file.mark, limit: file.mark.length });
  } catch (error) {
    if (!/^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf((error as Error)?.cause ?? error) ?? '')) throw error;
    throw new InputError(`${JSON.stringify(statePath)} is damaged; start over with --restart`);
  } finally {
    if (isWaiting && statSync(path).size > 0) warn(`nothing came, so ${name} is as it was`);
  }
}
