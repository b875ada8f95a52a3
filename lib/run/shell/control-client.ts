/** A command's side of the line to the `frontier run` whose pipeline it is in. */
import { dirname, join } from 'node:path';
import type { DoorStatus } from '../../http/types.ts';
import type { PageRecord } from '../../records/types.ts';
import { fetchNote, type FetchNote } from '../../frontier/fetch-note.ts';
import { loopSocket, type FetcherReport, type FilterNotice, type RunSoFar } from './protocol.ts';

export interface LoopMember extends RunSoFar {
  /** Where the fetchers of one run keep their cookies, from one start of the pipeline to the next. */
  sessionFile: string;
  /** Aborted when the loop has died, even by kill -9. */
  signal: AbortSignal;
  /** Keeps the loop told of the door's state, from now on. */
  watch(status: () => DoorStatus): void;
  /** Call with each batch of pages and failures, before writing it. */
  note(records: readonly PageRecord[]): void;
  leave(): Promise<void>;
}

const REPORT_INTERVAL_MS = 20;

/** Does nothing outside a loop. */
export async function tellLoop(notice: FilterNotice): Promise<void> {
  const path = loopSocket();
  if (!path) return;
  const socket = (await import('node:net')).connect(path).resume();
  socket.write(`${JSON.stringify(notice)}\n`);
  // If the loop is gone, so is the reader of this command's output.
  await new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
}

/** Undefined outside a loop. */
export async function joinLoop(): Promise<LoopMember | undefined> {
  const path = loopSocket();
  if (!path) return undefined;
  const { connect } = await import('node:net');
  const socket = connect(path);
  const orphaned = new AbortController();
  let hasLeft = false;
  const runSoFar = await new Promise<RunSoFar>((resolve, reject) => {
    socket.once('data', (line) => resolve(JSON.parse(line.toString()) as RunSoFar));
    socket.on('error', () => {});
    socket.on('close', () => {
      const reason = Object.assign(new Error('the frontier run that started this has ended'), {
        code: 'EPIPE',
      });
      if (!hasLeft) orphaned.abort(reason);
      reject(reason);
    });
  });

  let status: (() => DoorStatus) | undefined;
  let lastLine = '';
  function report(notes: FetchNote[]): void {
    const { pending = 0, isCapped = false, requests = 0, waitingFor } = status?.() ?? {};
    const line = JSON.stringify({
      notes,
      isBusy: !status || pending > 0,
      isCapped,
      requests,
      waitingFor,
    } satisfies FetcherReport);
    if (notes.length > 0 || line !== lastLine) socket.write(`${line}\n`);
    lastLine = line;
  }
  const timer = setInterval(() => report([]), REPORT_INTERVAL_MS).unref();

  return {
    ...runSoFar,
    sessionFile: join(dirname(path), 'session.json'),
    signal: orphaned.signal,
    watch: (getStatus) => void (status = getStatus),
    note: (records) => report(records.map(fetchNote)),
    async leave() {
      hasLeft = true;
      clearInterval(timer);
      report([]);
      if (!socket.destroyed) await new Promise<void>((resolve) => socket.end(resolve).once('close', resolve));
    },
  };
}
