import { givesRows } from '../records/rows.ts';
import { onlyScopeOf } from '../run/scope/settings.ts';
import { tellLoop } from '../run/shell/control-client.ts';
import { describeExtraction } from '../stages/extract/describe.ts';
import type { Context } from './command.ts';
import type { extractOptions } from './options/extract.ts';

/** Tells the loop that `extract` is in, if any, how it shapes and chooses its records. */
export function prepareExtract({
  options,
  output: { asked },
  isInLoop,
}: Omit<Context<typeof extractOptions>, 'given'>): Promise<void> {
  // In a loop the selected fields are inside `rows`.
  if (isInLoop && givesRows(options)) asked.fields &&= [...new Set([...asked.fields, 'rows'])];
  return tellLoop({ extraction: describeExtraction(options, true), scope: { only: onlyScopeOf(options) } });
}
