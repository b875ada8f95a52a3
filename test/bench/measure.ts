/** Times whole processes, in turn, and prints a table of them. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const root = resolve(import.meta.dirname, '../..');
export const home = resolve(process.env.BENCH_DIR!);
export const scratch = join(home, 'scratch');
export const python = `${home}/python/bin/python ${root}/test/bench/peers`;
export const nodePeer = `node ${root}/test/bench/peers/node-peers.mjs`;
export const library = `node ${root}/test/bench/library.mjs`;
const ROUNDS = Number(process.env.ROUNDS ?? 3);

/** Runs a bash script in the benchmark's folder, with an empty scratch folder as $S, and returns its output. */
export async function bash(script: string, prefix: string[] = []) {
  const [program, ...words] = [...prefix, 'bash', '--norc', '-o', 'pipefail', '-c', script];
  const child = spawn(program!, words, {
    cwd: home,
    stdio: ['ignore', 'pipe', 'inherit'],
    env: {
      PATH: `${root}/dist/bin:${process.env.PATH}`,
      HOME: scratch,
      S: scratch,
      LC_ALL: 'C.UTF-8',
      CRAWLPIPE_DELAY: '0',
      CRAWLPIPE_PER_HOST: '16',
    },
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
  const [status] = await once(child, 'close');
  if (status !== 0) throw new Error(`status ${status} from: ${script}`);
  return output.trim();
}

/** What a script writes to $S/out is counted afterwards, unless it comes with a command that counts. */
export type Contestant = string | { script: string; count: string };

export async function timeOnce(contestant: Contestant) {
  const { script, count } =
    typeof contestant === 'string' ? { script: contestant, count: 'wc -l < $S/out' } : contestant;
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch);
  const usage = join(home, 'usage');
  const startedAt = performance.now();
  await bash(script, ['/usr/bin/time', '-f', '%U %S %M', '-o', usage]);
  const wall = (performance.now() - startedAt) / 1000;
  const [user, system, kibibytes] = readFileSync(usage, 'utf8').split(' ').map(Number);
  return { wall, cpu: user! + system!, megabytes: kibibytes! * 0.001024, count: Number(await bash(count)) };
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** The ratio is each contestant's time over the first one's, round by round. Memory is the largest process's. */
export async function compare(title: string, contestants: Record<string, Contestant>, rounds = ROUNDS) {
  const runs = Object.entries(contestants).map(([name, contestant]) => ({
    name,
    contestant,
    times: [] as Awaited<ReturnType<typeof timeOnce>>[],
  }));
  for (let round = 0; round < rounds; round++)
    for (const run of runs) run.times.push(await timeOnce(run.contestant));
  console.log(
    `\n### ${title}\n\n| program | wall s | ratio | CPU s | peak MB | records |\n| --- | --- | --- | --- | --- | --- |`,
  );
  return Object.fromEntries(
    runs.map(({ name, times }) => {
      const of = (field: keyof (typeof times)[0]) => median(times.map((time) => time[field]));
      const ratio = median(times.map(({ wall }, round) => wall / runs[0]!.times[round]!.wall));
      console.log(
        `| ${name} | ${of('wall').toFixed(3)} | ${ratio.toFixed(2)} | ${of('cpu').toFixed(2)} | ${of('megabytes').toFixed(0)} | ${of('count')} |`,
      );
      return [name, { wall: of('wall'), count: of('count') }];
    }),
  );
}

/** A ratio means nothing unless both did the same work. */
export function checkSameCount(results: Record<string, { count: number }>, names: string[]) {
  if (new Set(names.map((name) => results[name]!.count)).size === 1) return;
  console.log(`\nThe counts of ${names.join(', ')} differ.`);
  process.exitCode = 1;
}
