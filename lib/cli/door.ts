import { joinLoop, tellLoop, type LoopMember } from '../run/shell/control-client.ts';
import { openSession } from '../stages/fetch/session.ts';
import { leavesWork } from '../records/failures.ts';
import type { DoorOptions } from '../http/options.ts';
import type { Door } from '../http/types.ts';
import { isFailure, type PageRecord } from '../records/types.ts';
import { isWeb } from '../url/key.ts';
import { withScheme } from '../url/typed.ts';
import type { Context } from './command.ts';
import type { doorOptions } from './options/http.ts';

type DoorContext = Pick<Context<typeof doorOptions>, 'operands' | 'report' | 'signal'> & {
  options: DoorOptions & { verbose?: boolean };
};

/** Runs `use` with a door set up from a command's options, as a member of `frontier run` if it is inside one. */
export async function withDoor<Result>(
  context: DoorContext,
  use: (door: Door, loop?: LoopMember) => Promise<Result>,
  overrides?: DoorOptions,
): Promise<Result> {
  const { options, report, signal } = context;
  await using opened = new AsyncDisposableStack();
  const loop = opened.adopt(await joinLoop(), (loop) => loop?.leave());
  const session = await openSession({
    ...options,
    soFar: loop ?? { requests: 0, startedAt: performance.timeOrigin },
    signal: loop ? AbortSignal.any([signal, loop.signal]) : signal,
    sessionFile: loop?.sessionFile,
    willSendOnce: (url) => tellLoop({ sendingOnce: url }),
    onWarning: (message) => report.warn(message),
    onVisit: options.verbose ? (url) => report.error(url) : undefined,
    authOrigin: options.authOrigin?.length ? options.authOrigin : context.operands.flatMap(originOf),
    ...overrides,
  });
  opened.defer(() => session.close());
  const door = session.door();
  loop?.watch(() => door.status());
  return await use(door, loop);
}

/** Nothing for `-`, or for a bad operand, which is reported when it is read. */
function originOf(operand: string): string[] {
  const url = URL.parse(withScheme(operand.trim()));
  return url && isWeb(url) ? [url.origin] : [];
}

/** Writes a fetcher's records. Progress, the count of failures and status 75 are the loop's, if there is one. */
export async function writeFetched(
  batches: AsyncIterable<PageRecord[]>,
  { output, report }: Pick<Context, 'output' | 'report'>,
  door?: Door,
  loop?: LoopMember,
  describeWork?: () => string | undefined,
): Promise<void> {
  let [written, failed] = [0, 0];
  if (door && !loop) {
    report.showProgress(() => {
      const { pending, waitingFor } = door.status();
      const rate = (written / process.uptime()).toFixed(1);
      const counts = `${written - failed} done, ${pending} queued, ${failed} failed, ${rate} a second`;
      const detail = describeWork?.() ?? (waitingFor && `waiting for ${waitingFor}`);
      return detail ? `${counts}; ${detail}` : counts;
    });
  }
  for await (const records of batches) {
    written += records.length;
    loop?.note(records);
    for (const { error } of loop ? [] : records.filter(isFailure)) {
      failed++;
      report.countFailure(error.code);
      if (leavesWork(error)) report.workLeft();
    }
    await output.write(records);
  }
}
