import type { Context, Script } from 'node:vm';
import { codeOf } from '../base/errors.ts';

let runner: { script: Script; context: Context } | undefined;

/** Breaks `work` off after `ms`, wherever it is and without running its `finally` blocks. Tells whether it ended by itself. */
export function endsWithin(ms: number, work: () => void): boolean {
  const vm = process.getBuiltinModule('node:vm');
  const { script, context } = (runner ??= { script: new vm.Script('work()'), context: vm.createContext() });
  context.work = work;
  try {
    script.runInContext(context, { timeout: ms, displayErrors: false });
    return true;
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  } finally {
    context.work = undefined;
  }
}
