import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { delimiter } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { builtPath } from '../../base/paths.ts';
import { LOOP_VARIABLE } from './protocol.ts';

export type Shell = ChildProcessByStdio<Writable, Readable, null>;

/** These exit with 1 when they match nothing, which in a filter is no error. */
const GREPS = ['grep', 'egrep', 'fgrep', 'zgrep', 'rg'];
/** The usual filters are told to write each line at once. One that holds lines back makes the loop wait and start again. */
const PRELUDE = [
  ...GREPS.map(
    (name) => `${name}() { command ${name} --line-buffered "$@" || return $(($? == 1 ? 0 : $?)); };`,
  ),
  'jq() { command jq --unbuffered "$@"; };',
  'export PYTHONUNBUFFERED=1;',
].join(' ');

/** Starts a user's pipeline, with our own commands first on PATH. It fails if any of its stages does. */
export function startPipeline(pipeline: string, socketPath: string): Shell {
  // Without --norc, bash takes the socket on its stdin for a remote login and reads ~/.bashrc.
  return spawn('bash', ['--norc', '-o', 'pipefail', '-c', `${PRELUDE} ${pipeline}`], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: {
      ...process.env,
      PATH: builtPath('bin') + delimiter + process.env.PATH,
      [LOOP_VARIABLE]: socketPath,
    },
  });
}
