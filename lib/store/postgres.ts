/** A connection to the tables that we keep in PostgreSQL. It outlasts restarts of the server. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, QueryResultRow } from 'pg';
import { codeOf, InputError, quote, TryLaterError } from '../base/errors.ts';
import { databaseReason, SEEN_SERVER_VARIABLE, type ServerAddress } from './address.ts';
import { checkVersion } from './sqlite.ts';

export interface SchemaFormat {
  /** For messages, such as "frontier". */
  name: string;
  schema: string;
  version: number;
  tables: string;
  /** What turns each older version into the next, in the transaction that opens the tables. */
  migrations?: Record<number, (sql: Sql) => Promise<void>>;
}

export type Sql = <Row extends QueryResultRow>(text: string, ...values: unknown[]) => Promise<Row[]>;

/** The server's clock, in milliseconds since 1970. */
export const NOW = 'floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint';

const MAX_OUTAGE_MS = 300_000;
const KEEP_ALIVE_MS = 10_000;
const RETRY_MS = 250;
/** How long a server that does not answer may hold up a process that has been told to stop. */
const STOP_TIMEOUT_MS = 3000;
/** By SQLSTATE: a broken connection, a shutdown or start-up, a stalled transaction, too many clients. */
const OUTAGE = /^(?:08|57P0[1235]|25P03|53300)/;
export const DEADLOCK = '40P01';

/** A client that stalls or vanishes within a transaction must not keep its locks. */
function settings(scope: 'SESSION' | 'LOCAL', schema: string): string {
  return [`idle_in_transaction_session_timeout = '10s'`, 'jit = off', `search_path = ${schema}`]
    .map((setting) => `SET ${scope} ${setting}`)
    .join('; ');
}

/** An error of the driver or the server, as against one of the work that a transaction does. */
class DatabaseFault extends Error {
  readonly isOutage: boolean;
  readonly code?: string;

  constructor(cause: unknown) {
    super(databaseReason(cause));
    const isFromServer = (cause as { severity?: string }).severity !== undefined;
    this.code = codeOf(cause);
    this.isOutage = !isFromServer || OUTAGE.test(this.code ?? '');
  }
}

function asFault(cause: unknown): never {
  throw new DatabaseFault(cause);
}

/** A client that has yet to connect. */
export async function newClient({ url, connectTimeoutMs }: ServerAddress): Promise<Client> {
  const { default: pg } = await import('pg');
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: connectTimeoutMs,
    fallback_application_name: 'crawlpipe',
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
  });
  client.setTypeParser(pg.types.builtins.INT8, Number);
  // The next query reports a connection that was lost while idle.
  return client.on('error', () => {});
}

export class Postgres {
  /** A pooler may give our session to others between transactions, so nothing may be left in it. */
  isPooled = false;
  private client?: Client;
  private last: Promise<unknown> = Promise.resolve();
  private downSince?: number;
  private isAbandoned = false;

  private constructor(
    private readonly address: ServerAddress,
    private readonly format: SchemaFormat,
    private readonly signal?: AbortSignal,
  ) {}

  /** Undefined if the tables are neither there nor to be created. `signal` ends the wait for a server that is down or hangs. */
  static async open(
    address: ServerAddress,
    format: SchemaFormat,
    { create, signal }: { create: boolean; signal?: AbortSignal },
  ): Promise<Postgres | undefined> {
    const database = new Postgres(address, format, signal);
    try {
      const prepare = (): Promise<boolean> => database.prepare(create);
      const isSeen = process.env[SEEN_SERVER_VARIABLE] === address.name;
      if (await (isSeen ? database.retrying(prepare) : database.connect().then(prepare))) return database;
    } catch (error) {
      await database.close();
      if (error instanceof InputError || error instanceof TryLaterError || signal?.aborted) throw error;
      throw new InputError(`cannot open ${database.name}: ${databaseReason(error)}`);
    }
    await database.close();
    return undefined;
  }

  get name(): string {
    return `the ${this.format.name} ${quote(this.address.name, 200)}`;
  }

  /** One statement, which must be safe to repeat. */
  readonly query: Sql = (text, ...values) =>
    this.enqueue(() =>
      this.isPooled ? this.inTransaction((sql) => sql(text, ...values)) : this.sql(text, ...values),
    );

  /** `work` may be run again, even after a try that was committed, if the answer to its COMMIT was lost. */
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return this.enqueue(() => this.inTransaction(work));
  }

  async close(): Promise<void> {
    await this.last;
    await this.disconnect();
  }

  private get begin(): string {
    return this.isPooled
      ? `BEGIN ISOLATION LEVEL READ COMMITTED; ${settings('LOCAL', this.format.schema)}`
      : 'BEGIN';
  }

  private async inTransaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    await this.sql(this.begin);
    try {
      const result = await work(this.sql);
      await this.sql('COMMIT');
      return result;
    } catch (error) {
      await this.sql('ROLLBACK').catch(() => {});
      throw error;
    }
  }

  private readonly sql: Sql = async (text, ...values) =>
    (await this.answer(this.client!.query(text, values)).catch(asFault)).rows as never[];

  /** Any statement may take long, so only a signal sets a limit. The server rolls back what is cut off. */
  private async answer<Result>(request: Promise<Result>, client = this.client!): Promise<Result> {
    if (!this.signal) return request;
    const watch = setInterval(() => {
      if (!this.signal!.aborted) return;
      this.isAbandoned = true;
      client.connection.stream.destroy();
    }, STOP_TIMEOUT_MS);
    return request.finally(() => clearInterval(watch));
  }

  private enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(() => this.retrying(work));
    this.last = result.catch(() => {});
    return result;
  }

  private async retrying<Result>(work: () => Promise<Result>): Promise<Result> {
    for (let tries = 0; ; tries++) {
      if (this.isAbandoned) this.signal!.throwIfAborted();
      try {
        if (!this.client) await this.connect().catch(asFault);
        const result = await work();
        this.downSince = undefined;
        return result;
      } catch (error) {
        if (!(error instanceof DatabaseFault)) throw error;
        if (error.code === DEADLOCK) continue;
        if (!error.isOutage) throw new InputError(`cannot use ${this.name}: ${error.message}`);
        await this.disconnect();
        if (tries === 0) continue;
        this.signal?.throwIfAborted();
        if (performance.now() - (this.downSince ??= performance.now()) > MAX_OUTAGE_MS)
          throw new TryLaterError(`lost ${this.name}: ${error.message}`);
        await sleep(RETRY_MS);
      }
    }
  }

  private async connect(): Promise<void> {
    const client = (this.client = await newClient(this.address));
    await this.answer(client.connect());
    // At login a server tells the number of its process, for cancelling queries. A pooler makes one up.
    const { rows } = await this.answer(client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid'));
    this.isPooled = rows[0]!.pid !== (client as Client & { processID?: number }).processID;
    if (this.isPooled) return;
    await this.answer(
      client.query(
        `SET default_transaction_isolation = 'read committed'; ${settings('SESSION', this.format.schema)}`,
      ),
    );
  }

  private async disconnect(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    if (client) await this.answer(client.end(), client);
  }

  private async prepare(create: boolean): Promise<boolean> {
    const { schema, version, tables } = this.format;
    // Workers that start together must not all create the tables.
    await this.sql(`${this.begin}; SELECT pg_advisory_xact_lock(hashtext('${schema}'))`);
    const [has] = await this.sql<{ schema: boolean; tables: boolean; encoding: string }>(
      `SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1) AS schema,
        EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'format') AS tables,
        current_setting('server_encoding') AS encoding`,
      schema,
    );
    if (!has!.tables) {
      if (!create) return false;
      // Otherwise the first link in another script would stop every run at the same page.
      if (!['UTF8', 'SQL_ASCII'].includes(has!.encoding))
        throw new Error(`the database's encoding is ${has!.encoding}; it must be UTF8`);
      // An administrator may have made the schema for a user who cannot.
      if (!has!.schema) await this.sql(`CREATE SCHEMA ${schema}`);
      await this.sql(`CREATE TABLE ${schema}.format AS SELECT ${version} AS version; ${tables}`);
    }
    const [found] = await this.sql<{ version: number }>(`SELECT version FROM ${schema}.format`);
    checkVersion(found!.version, version);
    for (let from = found!.version; from < version; from++) {
      await this.format.migrations![from]!(this.sql);
      await this.sql(`UPDATE ${schema}.format SET version = ${from + 1}`);
    }
    await this.sql('COMMIT');
    return true;
  }
}
