/** Reads PDFs in a thread of their own: PDF.js cannot be interrupted, and a small file can keep it busy for days. */
import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { codeOf } from '../base/errors.ts';
import { builtPath } from '../base/paths.ts';
import { threads } from '../threads/load.ts';
import type { PdfContent, PdfProblem } from './pdf.ts';

type Result = PdfContent | PdfProblem;

const BASE_SECONDS = 60;
const SECONDS_PER_MB = 10;
const MAX_HEAP_MB = 2048;

let worker: Worker | undefined;
let previous: Promise<unknown> = Promise.resolve();

/** Files take turns, and each one's time counts from its own start. */
export function readPdfInTime(
  bytes: Uint8Array,
  seconds = BASE_SECONDS + Math.floor((SECONDS_PER_MB * bytes.length) / 1e6),
): Promise<Result> {
  const result = previous.then(() => read(bytes, seconds));
  previous = result.catch(() => {});
  return result;
}

async function read(bytes: Uint8Array, seconds: number): Promise<Result> {
  worker ??= new (threads().Worker)(builtPath('workers/pdf.js'), {
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const overdue = new AbortController();
  // Counting ticks leaves out the time for which the process was suspended.
  let ticks = 0;
  const clock = setInterval(() => ++ticks >= seconds && overdue.abort(), 1000);
  try {
    worker.postMessage(bytes);
    const [result] = (await once(worker, 'message', { signal: overdue.signal })) as [Result];
    worker.unref();
    return result;
  } catch (error) {
    void worker.terminate();
    worker = undefined;
    if (!overdue.signal.aborted && codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    const limit = overdue.signal.aborted ? `${seconds} s` : `${MAX_HEAP_MB} MB of memory`;
    return { code: 'too_complex', message: `the PDF takes more than ${limit} to read` };
  } finally {
    clearInterval(clock);
  }
}
