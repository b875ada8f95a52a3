/** Runs the built commands as a user does. */
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), 'crawlpipe-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A new folder that is removed when the test file ends. */
export const tempDir = () => mkdtempSync(join(scratch, 'dir-'));

export interface RunOptions {
  input?: string | Buffer;
  cwd?: string;
  /** Unless this says otherwise, each run has a state folder of its own and no delay. */
  env?: Record<string, string | undefined>;
}

/** Starts a bash script in a process group of its own, with the commands on PATH and stdin left open. */
export function start(script: string, { cwd = tempDir(), env }: RunOptions = {}) {
  // tap puts its own loader into every child's NODE_OPTIONS, which slows it and changes what signals do.
  const nodeOptions = `NODE_OPTIONS=${env?.NODE_OPTIONS ?? ''}`;
  const child = spawn('env', [nodeOptions, 'bash', '-o', 'pipefail', '-c', script], {
    cwd,
    detached: true,
    env: {
      PATH: `${join(root, 'dist/bin')}:${process.env.PATH}`,
      HOME: cwd,
      // Else every bash would take the socket on its stdin for a remote login, and read its start-up files.
      SHLVL: '2',
      CRAWLPIPE_STATE_DIR: tempDir(),
      CRAWLPIPE_DELAY: '0',
      ...env,
    },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => {});
  const finished = new Promise<Result>((resolve) => {
    child.on('close', (status, signal) => resolve(new Result(status, signal, output.stdout, output.stderr)));
  });
  return { child, output, finished };
}

class Result {
  constructor(
    readonly status: number | null,
    readonly signal: string | null,
    readonly stdout: string,
    readonly stderr: string,
  ) {}

  get lines() {
    return linesOf(this.stdout);
  }

  get records() {
    return parseNdjson(this.stdout);
  }
}

/** Runs a bash script, with pipefail, to its end. */
export function sh(script: string, options: RunOptions = {}) {
  const { child, finished } = start(script, options);
  child.stdin.end(options.input ?? '');
  return finished;
}

export const linesOf = (text: string) => text.split('\n').filter(Boolean);
export const parseNdjson = (text: string) => linesOf(text).map((line) => JSON.parse(line));
export const ndjson = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Waits for something that another process does. */
export async function until(isTrue: () => unknown, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  while (!(await isTrue())) {
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${isTrue}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

/** A user's own filter, for a pipeline. It writes `result` of each record `r`, if any, when its input ends. */
export const filter = (result: string, indent = 0) =>
  `node -e 'for (const r of fs.readFileSync(0, "utf8").split("\\n").filter(Boolean).map((line) => JSON.parse(line))) ` +
  `{ const out = ${result}; if (out) console.log(JSON.stringify(out, null, ${indent})) }'`;
