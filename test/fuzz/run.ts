/**
 * `make fuzz`: gives each reader made-up inputs for FUZZ_SECONDS, and reports exceptions, superlinear time and runaway
 * memory. The readers run on a thread, which is replaced if one of them hangs or runs out of heap.
 */
import { setTimeout } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { seeded } from '../support/random.ts';
import { describe, findGrowth, inputOf, makeCase, tryReading } from './cases.ts';
import { readers } from './readers.ts';

const { FUZZ_SECONDS, FUZZ_SEED, FUZZ_READERS, FUZZ_CASE } = process.env;
/** In CPU time, so that a busy machine is not taken for a hang. */
const MAX_CASE_SECONDS = 60;

interface Plan {
  seed: string;
  end: number;
  /** The number of the case in hand, shared between the threads. */
  current: Int32Array;
}

const names = FUZZ_READERS?.match(/[^\s,]+/g) ?? Object.keys(readers);
const idOf = ({ seed, current }: Plan) =>
  FUZZ_CASE || `${names[current[0]! % names.length]}/${seed}/${current[0]}`;

function caseOf(id: string) {
  const reader = readers[id.split('/')[0]!];
  if (!reader) throw new Error(`no reader for ${id}; there are ${Object.keys(readers).join(', ')}`);
  return { reader, parts: makeCase(reader, id) };
}

async function problemIn(id: string): Promise<string | undefined> {
  const { reader, parts } = caseOf(id);
  async function msAt(size: number) {
    const input = inputOf(parts, size);
    const start = process.threadCpuUsage();
    await tryReading(reader, input);
    const { user, system } = process.threadCpuUsage(start);
    return (user + system) / 1000;
  }
  try {
    await msAt(1);
    // Quadratic time with a small factor shows only in a large input.
    return await findGrowth(msAt, seeded(`${id} size`).below(25) === 0 ? 160_000 : undefined);
  } catch (error) {
    return String((error as Error).stack)
      .split('\n', 3)
      .join(' ')
      .replace(/\s+/g, ' ')
      .slice(0, 400);
  }
}

async function work(plan: Plan) {
  do {
    const problem = await problemIn(idOf(plan));
    if (problem) parentPort!.postMessage({ id: idOf(plan), problem });
    plan.current[0]!++;
  } while (Date.now() < plan.end);
}

/** Settles when the thread has ended, with what stopped it early. */
async function watch(worker: Worker, { current }: Plan): Promise<string | undefined> {
  let problem: string | undefined;
  let hasEnded = false;
  worker.on('error', (error) => (problem = String(error))).on('exit', () => (hasEnded = true));
  let [watched, since] = [-1, 0];
  for (; !hasEnded; await setTimeout(500)) {
    const { user, system } = process.cpuUsage();
    if (current[0] !== watched) [watched, since] = [current[0]!, user + system];
    if (user + system - since < MAX_CASE_SECONDS * 1e6) continue;
    await worker.terminate();
    return `no end after ${MAX_CASE_SECONDS} s`;
  }
  return problem;
}

async function main() {
  const plan: Plan = {
    seed: FUZZ_SEED || Date.now().toString(36),
    end: FUZZ_CASE ? 0 : Date.now() + 1000 * Number(FUZZ_SECONDS || 60),
    current: new Int32Array(new SharedArrayBuffer(4)),
  };
  let findings = 0;
  function report({ id, problem }: { id: string; problem: string }) {
    console.log(`make fuzz FUZZ_CASE=${id}\n  ${problem}\n  ${describe(caseOf(id).parts)}`);
    findings++;
    process.exitCode = 1;
  }
  console.log(FUZZ_CASE ? `case ${FUZZ_CASE}` : `seed ${plan.seed}`);
  process.on('SIGINT', () => process.exit()).on('SIGTERM', () => process.exit());
  process.on('exit', () => {
    const { user, system } = process.cpuUsage();
    console.log(
      `${plan.current[0]} cases in ${((user + system) / 1e6).toFixed()} s of CPU; findings: ${findings}`,
    );
  });
  do {
    const worker = new Worker(import.meta.filename, {
      workerData: plan,
      resourceLimits: { maxOldGenerationSizeMb: 1500 },
    });
    const problem = await watch(worker.on('message', report), plan);
    if (!problem) break;
    report({ id: idOf(plan), problem });
    plan.current[0]!++;
  } while (Date.now() < plan.end);
}

await (isMainThread ? main() : work(workerData));
