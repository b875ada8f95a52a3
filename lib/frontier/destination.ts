/** Where a loop's records go. */
import { dirname, relative, resolve } from 'node:path';
import { InputError } from '../errors.ts';
import { createEncoder, fileStart, type Encoding } from '../records/encode.ts';
import { EMPTY_FILE, type OutFile, type OutMark } from '../records/out-file.ts';
import type { Changes, FrontierStore } from './store.ts';

export interface Destination {
  encoding: Encoding;
  /** Resolves when the lines are safe, with what the frontier must note in the transaction that marks them done. */
  write(lines: string): Promise<Changes['setting']>;
}

interface OutSetting extends OutMark {
  /** The format and header, which must stay the same through the file. */
  layout: string;
}

/** The name under which a frontier notes a file. It survives moving or renaming the two together. */
export function outSettingName(outPath: string, frontierPath: string): string {
  const isOwnState = resolve(frontierPath) === resolve(`${outPath}.state`);
  return isOwnState ? 'out' : `out ${relative(dirname(frontierPath), outPath)}`;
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
  let { length } = file.resumeAt(restart ? EMPTY_FILE : noted);
  if (!noted) await store.commit({ setting: settingOf(EMPTY_FILE) });
  return {
    encoding,
    async write(lines) {
      const mark = await file.append(length === 0 ? fileStart(encoding) + header + lines : lines);
      length = mark.length;
      return settingOf(mark);
    },
  };
}
