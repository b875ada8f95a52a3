/** Reads PDFs in a thread of their own: PDF.js cannot be interrupted, and a small file can keep it busy for days. */
import { codeOf } from '../base/errors.ts';
import { Thread } from '../threads/thread.ts';
import type { PdfContent, PdfProblem } from './pdf.ts';

type Result = PdfContent | PdfProblem;

const BASE_SECONDS = 60;
const SECONDS_PER_MB = 10;
const MAX_HEAP_MB = 2048;

let thread: Thread<Uint8Array, Result> | undefined;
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
  thread ??= new Thread({ folder: 'page' }, { maxOldGenerationSizeMb: MAX_HEAP_MB });
  let clock;
  // Counting ticks leaves out the time for which the process was suspended.
  let ticks = 0;
  const overdue = new Promise<never>((_, reject) => {
    clock = setInterval(() => ++ticks >= seconds && reject(new Error('overdue')), 1000);
  });
  try {
    return await Promise.race([thread.run(bytes), overdue]);
  } catch (error) {
    thread.close();
    thread = undefined;
    if (ticks < seconds && codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    const limit = ticks < seconds ? `${MAX_HEAP_MB} MB of memory` : `${seconds} s`;
    return { code: 'too_complex', message: `the PDF takes more than ${limit} to read` };
  } finally {
    clearInterval(clock);
  }
}
