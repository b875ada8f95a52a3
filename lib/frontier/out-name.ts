/** The names under which a frontier notes its output files. */
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { InputError, reasonOf } from '../base/errors.ts';
import { isPostgres } from '../store/address.ts';
import { checkVersion } from '../store/sqlite.ts';

const TAG_VERSION = 1;

/** The name stays the same when a file and its local frontier are moved or renamed together. */
export function outSettingName(outPath: string, location: string): string {
  if (isPostgres(location)) return `out ${tagOf(outPath)}`;
  const isOwnState = resolve(location) === resolve(`${outPath}.state`);
  return isOwnState ? 'out' : `out ${relative(dirname(location), outPath)}`;
}

/** The file that a local frontier notes under this name, if the name is a file's. */
export function outPathOf(name: string, frontierPath: string): string | undefined {
  if (name === 'out') return frontierPath.replace(/\.state$/, '');
  return name.startsWith('out ') ? resolve(dirname(frontierPath), name.slice('out '.length)) : undefined;
}

/** What to do about a refused file, where --restart alone would throw away a crawl that can go on. */
export function adviceOnRefusal(outPath: string, location: string): string | undefined {
  if (isPostgres(location))
    return 'name another file, or bring its local frontier here with frontier move; --restart starts over for all workers';
  return existsSync(tagPathOf(outPath))
    ? 'if a worker wrote it, name its postgres:// frontier; else name another file, or start over with --restart'
    : undefined;
}

const tagPathOf = (outPath: string): string => `${outPath}.worker`;

/** Neither a path nor a machine's name tells workers' files apart, so each has a random tag, kept beside it. */
function tagOf(outPath: string): string {
  const path = tagPathOf(outPath);
  try {
    if (!existsSync(path)) {
      writeFileSync(`${path}.new`, `${JSON.stringify({ version: TAG_VERSION, tag: randomUUID() })}\n`, {
        flush: true,
      });
      renameSync(`${path}.new`, path);
    }
    const { version, tag } = JSON.parse(readFileSync(path, 'utf8')) as { version: number; tag?: string };
    checkVersion(version, TAG_VERSION);
    if (!tag) throw new Error('it holds no tag');
    return tag;
  } catch (error) {
    throw new InputError(`cannot use ${JSON.stringify(path)}: ${reasonOf(error)}`);
  }
}
