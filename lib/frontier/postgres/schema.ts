/** The tables of a frontier in PostgreSQL. Times are milliseconds since 1970, by the server's clock. */
import type { SchemaFormat, Sql } from '../../store/postgres.ts';
import { withoutLogins } from '../entry.ts';
import { STATES } from '../store.ts';
import { LEDGER_TABLES } from './ledger.ts';

const DUE_INDEX = 'CREATE INDEX due ON urls (due) WHERE due IS NOT NULL';
const SKIPPED_TABLES = `
    CREATE TABLE skipped_links (
      key bytea, marks smallint, depth integer NOT NULL, reason smallint NOT NULL, chunk bigint NOT NULL,
      PRIMARY KEY (key, marks)
    );
    CREATE TABLE skipped_chunks (id bigserial PRIMARY KEY, links bytea NOT NULL)`;
const COUNT_STATES = `
    CREATE OR REPLACE FUNCTION count_states() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
      IF TG_OP <> 'DELETE' THEN
        INSERT INTO state_counts SELECT state, worker IS NOT NULL, count(*) FROM gained GROUP BY 1, 2;
      END IF;
      IF TG_OP <> 'INSERT' THEN
        INSERT INTO state_counts SELECT state, worker IS NOT NULL, -count(*) FROM lost GROUP BY 1, 2;
      END IF;
      RETURN NULL;
    END $$;`;

export const FORMAT: SchemaFormat = {
  name: 'frontier',
  schema: 'crawlpipe_frontier',
  version: 2,
  tables: `
    CREATE TYPE state AS ENUM (${STATES.map((state) => `'${state}'`).join(', ')});
    CREATE TABLE urls (
      id bigserial PRIMARY KEY,
      time bigint,
      same_as bigint,
      worker integer,
      depth integer NOT NULL,
      state state NOT NULL DEFAULT 'todo',
      key bytea NOT NULL UNIQUE,
      host text COLLATE "C" NOT NULL,
      record text NOT NULL,
      note text,
      due bigint,
      deaths smallint NOT NULL DEFAULT 0
    ) WITH (autovacuum_vacuum_scale_factor = 0.02);
    CREATE INDEX todo ON urls (host, depth, id) WHERE state = 'todo';
    CREATE INDEX held ON urls (host, depth) WHERE worker IS NOT NULL;
    CREATE INDEX rare ON urls (state) WHERE state NOT IN ('todo', 'done', 'alias');
    ${DUE_INDEX};
    ${SKIPPED_TABLES};
    ${LEDGER_TABLES};
    CREATE TABLE settings (name text PRIMARY KEY, value text NOT NULL);
    CREATE TABLE workers (id serial PRIMARY KEY, seen timestamptz NOT NULL DEFAULT now());

    -- Sums to the number of rows in each state, held by a worker or not. Writers only add to it, so none waits.
    CREATE TABLE state_counts (state state NOT NULL, is_held boolean NOT NULL, count bigint NOT NULL);
    ${COUNT_STATES}
    CREATE TRIGGER inserted AFTER INSERT ON urls REFERENCING NEW TABLE AS gained EXECUTE FUNCTION count_states();
    CREATE TRIGGER updated AFTER UPDATE ON urls REFERENCING OLD TABLE AS lost NEW TABLE AS gained
      EXECUTE FUNCTION count_states();
    CREATE TRIGGER deleted AFTER DELETE ON urls REFERENCING OLD TABLE AS lost EXECUTE FUNCTION count_states();`,
  migrations: {
    async 1(sql) {
      await sql(`
        ALTER TABLE urls ADD due bigint, ADD deaths smallint NOT NULL DEFAULT 0;
        ${DUE_INDEX};
        ${SKIPPED_TABLES};
        ${LEDGER_TABLES};
        ALTER TYPE state ADD VALUE 'skipped';
        ALTER TABLE gains RENAME TO state_counts;
        ALTER FUNCTION count_gains RENAME TO count_states;
        ${COUNT_STATES}`);
      await removeLogins(sql);
    },
  },
};

/** Keeps `state_counts` short. */
export const FOLD_COUNTS = `
  WITH folded AS (DELETE FROM state_counts WHERE (SELECT pg_try_advisory_xact_lock('state_counts'::regclass::oid::bigint)) RETURNING *)
  INSERT INTO state_counts SELECT state, is_held, sum(count) FROM folded GROUP BY 1, 2`;

/** Version 1 kept the password of a start URL. */
async function removeLogins(sql: Sql): Promise<void> {
  const rows = await sql<{ id: number; record: string }>(
    `SELECT id, record FROM urls WHERE record ~ '"(url|parent)":"[^"/]*/*[^"/]*@'`,
  );
  if (rows.length === 0) return;
  await sql(
    'UPDATE urls SET record = new.record FROM unnest($1::bigint[], $2::text[]) AS new (id, record) WHERE urls.id = new.id',
    rows.map(({ id }) => id),
    rows.map(({ record }) => withoutLogins(record)),
  );
  // This writes the table anew, without the old versions of its rows, and unlike VACUUM within a transaction.
  await sql(`ALTER TABLE urls ALTER record TYPE text USING record || ''`);
}
