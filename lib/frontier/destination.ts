/** Where a loop's records go. */
import { InputError } from '../base/errors.ts';
import { createEncoder, fileStart, type Encoding } from '../records/write/encode.ts';
import type { OutFile, OutMark } from '../store/out-file.ts';
import type { Changes, FrontierStore } from './store.ts';

export interface Destination {
  encoding: Encoding;
  /** Resolves when the lines are safe, with what the frontier must note in the transaction that marks them done. */
  write(lines: string): Promise<Changes['setting']>;
  /** Takes back the last `write`, where that can be done. */
  retract?(): void;
}

interface OutSetting extends OutMark {
  /** The format and header, which must stay the same through the file. */
  layout: string;
}

/** Carries on with `file` from where the frontier last noted it, or empties it to `restart`. */
export async function fileDestination(
  file: OutFile,
  store: FrontierStore,
  name: string,
  encoding: Encoding,
  restart = false,
): Promise<Destination> {
  const { header } = await createEncoder(encoding);
  const layout = `${encoding.format} ${header}`.trim();
  const settingOf = (mark: OutMark): Changes['setting'] => ({
    name,
    value: JSON.stringify({ ...mark, layout }),
  });
  const stored = restart ? undefined : await store.setting(name);
  const noted = stored === undefined ? undefined : (JSON.parse(stored) as OutSetting);
  if (noted?.length && noted.layout !== layout) {
    throw new InputError(
      `the output was begun as ${noted.layout}; keep to that, or start over with --restart`,
    );
  }
  file.resume(noted, fileStart(encoding) + header, restart);
  if (!noted) await store.commit({ setting: settingOf(file.mark) });
  return {
    encoding,
    write: async (lines) => settingOf(await file.append(lines)),
    retract: () => file.retract(),
  };
}
