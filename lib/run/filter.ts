/** The runner for a filter, as a command or in the library: pages in, records out, in the order of the input. */
import { forEachInOrder } from '../base/in-order.ts';
import { sizeOf, type PageBatch } from '../page/read.ts';
import { areInputsUnder } from '../records/read/input.ts';
import type { JsonRecord } from '../records/types.ts';
import type { Encoding } from '../records/write/encode.ts';
import type { Chain, Messages } from '../stages/stage.ts';
import { ChainPool } from './chain.ts';

/** So much HTML is read in a second or two. */
const BRIEF_BYTES = 30_000_000;

export interface FilterOutput {
  encoding: Encoding;
  /** It is for this to leave out the fields that `encoding` does not name. */
  write(records: JsonRecord[]): Promise<void>;
  /** If there is this, each thread encodes its own records. */
  writeEncoded?(lines: Uint8Array): Promise<void>;
}

export interface FilterContext extends Messages {
  output: FilterOutput;
  /** The files that the batches come from, if they come from any. */
  operands?: readonly string[];
  isInLoop?: boolean;
  /** Take no batch until the one before it has been written. */
  isInStep?: boolean;
  onFailure?: (code: string) => void;
}

export async function runFilter(
  batches: AsyncIterable<PageBatch>,
  chain: Chain,
  context: FilterContext,
): Promise<void> {
  const { output, operands, isInLoop, isInStep, onFailure } = context;
  const as = output.writeEncoded ? 'lines' : 'records';
  const isBrief = operands !== undefined && areInputsUnder(operands, BRIEF_BYTES);
  const pool = await ChainPool.open(chain, { as, encoding: output.encoding, isInLoop }, context, isBrief);
  try {
    await forEachInOrder(
      batches,
      () => (isInStep ? 1 : pool.capacity),
      (batch) => pool.run(batch),
      async ({ packed, failures, tell }) => {
        for (const code of failures) onFailure?.(code);
        await (output.writeEncoded?.(packed[0] as Uint8Array) ?? output.write(packed as JsonRecord[]));
        tell();
      },
      sizeOf,
    );
    for (const batches of await pool.finish()) for (const records of batches) await output.write(records);
  } finally {
    pool.close();
  }
}
