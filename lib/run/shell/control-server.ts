/** The loop's side of the line to the commands in its pipeline. */
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ndjson from 'ndjson';
import type { FetchNote } from '../../frontier/fetch-note.ts';
import type { FetcherReport, FilterNotice, RunSoFar } from './protocol.ts';

export class FetcherLine {
  private readonly folder = mkdtempSync(join(tmpdir(), 'crawlpipe-'));
  readonly path = join(this.folder, 'loop');
  isCapped = false;
  private readonly runSoFar: RunSoFar;
  private readonly fetchers = new Map<Socket, FetcherReport | undefined>();
  private readonly server = createServer((socket) => this.accept(socket));

  constructor(
    private readonly onReport: (notes: FetchNote[]) => void,
    private readonly onNotice: (notice: FilterNotice) => Promise<void>,
    private readonly onError: (error: unknown) => void,
    isRevisit: boolean,
  ) {
    this.runSoFar = { requests: 0, startedAt: Date.now(), isRevisit };
    this.server.on('error', onError).listen(this.path);
  }

  /** Whether a fetcher is starting, or has requests under way or waiting their turn. */
  get isBusy(): boolean {
    return [...this.fetchers.values()].some((report) => report?.isBusy);
  }

  get waitingFor(): string | undefined {
    return [...this.fetchers.values()].find((report) => report?.waitingFor)?.waitingFor;
  }

  /** A fetcher stops when its line is cut. */
  close(): void {
    this.server.close();
    for (const socket of this.fetchers.keys()) socket.destroy();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private accept(socket: Socket): void {
    this.fetchers.set(socket, undefined);
    socket.on('close', () => this.fetchers.delete(socket)).write(`${JSON.stringify(this.runSoFar)}\n`);
    // Not strict, because a fetcher that is killed can leave half a line.
    socket
      .on('error', () => {})
      .pipe(ndjson.parse({ strict: false }))
      .on('data', (report: FetcherReport | FilterNotice) => {
        if (!('notes' in report)) return void this.onNotice(report).then(() => socket.end(), this.onError);
        this.runSoFar.requests += report.requests - (this.fetchers.get(socket)?.requests ?? 0);
        this.isCapped ||= report.isCapped;
        this.fetchers.set(socket, report);
        this.onReport(report.notes);
      });
  }
}
