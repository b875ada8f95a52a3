/** Keeps connections open between requests, and their number bounded however many hosts there are. */
import type { Socket } from 'node:net';
import { Client, type Dispatcher } from 'undici';
import { Connector } from './connect.ts';
import { FailureError } from '../../records/failures.ts';
import { mayKeepIdle } from '../open-files.ts';
import type { DoorOptions } from '../options.ts';
import { checkProxies, proxyFor } from './proxy.ts';
import { MAX_HEADER_BYTES, tidyResponses } from './lenient.ts';

const MAX_IDLE = 600;
const CONNECT_TIMEOUT_MS = 30_000;

/** Carries one request at a time, and connects anew if the server has closed it. */
export class Connection {
  readonly client: Client;
  readonly origin: string;
  ip?: string;
  private socket?: Socket;
  private expectHead?: () => void;

  constructor(
    url: URL,
    readonly proxy: URL | undefined,
    connector: Connector,
  ) {
    this.origin = url.origin;
    this.client = new Client(url.origin, {
      allowH2: false,
      useMilo: false,
      maxHeaderSize: MAX_HEADER_BYTES,
      // The exchange keeps one deadline for everything.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveMaxTimeout: 30_000,
      connect: (_options, callback) => {
        this.open(url, connector).then(
          (socket) => callback(null, socket),
          (error: Error) => callback(error, null),
        );
      },
    });
  }

  /** Whether the connection ended in an error, such as a reset. */
  get isBroken(): boolean {
    return Boolean(this.socket?.errored);
  }

  send(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): void {
    this.expectHead?.();
    this.client.dispatch(request, handler);
  }

  /** Fails its request, if it has one, with `reason`. */
  destroy(reason?: Error): void {
    this.client.destroy(reason ?? null, () => {});
    this.socket?.destroy(reason ?? new Error('closed'));
  }

  private async open(url: URL, connector: Connector): Promise<Socket> {
    let timer: NodeJS.Timeout | undefined;
    try {
      const { socket, ip } = await connector.connect(url, this.proxy, (made) => {
        this.socket = made.on('error', () => {});
        timer ??= setTimeout(() => this.destroy(tooSlow(url)), CONNECT_TIMEOUT_MS);
        if (this.client.destroyed) this.destroy();
      });
      this.ip = ip;
      this.expectHead = tidyResponses(socket);
      return socket;
    } catch (error) {
      this.socket?.destroy();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}

function tooSlow({ host }: URL): Error {
  return new FailureError('connection_failed', `cannot connect to ${host} in ${CONNECT_TIMEOUT_MS / 1000} s`);
}

export class Connections {
  readonly connector: Connector;
  private readonly busy = new Set<Connection>();
  /** By origin; the origin that has had an idle connection for longest comes first. */
  private readonly idle = new Map<string, Connection[]>();
  private idleCount = 0;

  constructor(private readonly options: DoorOptions) {
    this.connector = new Connector(options);
    if (options.cache !== 'only') checkProxies(options.env ?? process.env);
  }

  /** A retry gets a new connection, since some servers drop a used one without notice. */
  take(url: URL, isRetry: boolean): Connection {
    let connection = this.takeIdle(url.origin);
    if (!connection || isRetry) {
      connection?.destroy();
      connection = new Connection(url, proxyFor(url, this.options.env ?? process.env), this.connector);
    }
    this.busy.add(connection);
    while (!mayKeepIdle(this.idleCount, this.busy.size))
      this.takeIdle(this.idle.keys().next().value!)!.destroy();
    return connection;
  }

  giveBack(connection: Connection): void {
    this.busy.delete(connection);
    if (connection.client.destroyed) return;
    const others = this.idle.get(connection.origin);
    if (others) others.push(connection);
    else this.idle.set(connection.origin, [connection]);
    if (++this.idleCount > MAX_IDLE) this.takeIdle(this.idle.keys().next().value!)!.destroy();
  }

  /** Fails the requests in flight with `reason`. */
  destroy(reason: Error): void {
    for (const connection of [...this.busy, ...[...this.idle.values()].flat()]) connection.destroy(reason);
    this.idle.clear();
    this.idleCount = 0;
  }

  private takeIdle(origin: string): Connection | undefined {
    const connections = this.idle.get(origin);
    if (!connections) return undefined;
    if (connections.length === 1) this.idle.delete(origin);
    this.idleCount--;
    return connections.pop();
  }
}
