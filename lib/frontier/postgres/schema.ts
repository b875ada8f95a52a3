/** The tables of a frontier in PostgreSQL. Times are milliseconds since 1970, by the server's clock. */
import type { SchemaFormat } from '../../store/postgres.ts';
import { STATES } from '../store.ts';

export const FORMAT: SchemaFormat = {
  name: 'frontier',
  schema: 'crawlpipe_frontier',
  version: 1,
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
      note text
    ) WITH (autovacuum_vacuum_scale_factor = 0.02);
    CREATE INDEX todo ON urls (host, depth, id) WHERE state = 'todo';
    CREATE INDEX held ON urls (host, depth) WHERE worker IS NOT NULL;
    CREATE INDEX rare ON urls (state) WHERE state NOT IN ('todo', 'done', 'alias');
    CREATE TABLE settings (name text PRIMARY KEY, value text NOT NULL);
    CREATE TABLE workers (id serial PRIMARY KEY, seen timestamptz NOT NULL DEFAULT now());

    -- Sums to the number of rows in each state, held by a worker or not. Writers only add to it, so none waits.
    CREATE TABLE gains (state state NOT NULL, is_held boolean NOT NULL, count bigint NOT NULL);
    CREATE FUNCTION count_gains() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
      IF TG_OP <> 'DELETE' THEN
        INSERT INTO gains SELECT state, worker IS NOT NULL, count(*) FROM gained GROUP BY 1, 2;
      END IF;
      IF TG_OP <> 'INSERT' THEN
        INSERT INTO gains SELECT state, worker IS NOT NULL, -count(*) FROM lost GROUP BY 1, 2;
      END IF;
      RETURN NULL;
    END $$;
    CREATE TRIGGER inserted AFTER INSERT ON urls REFERENCING NEW TABLE AS gained EXECUTE FUNCTION count_gains();
    CREATE TRIGGER updated AFTER UPDATE ON urls REFERENCING OLD TABLE AS lost NEW TABLE AS gained
      EXECUTE FUNCTION count_gains();
    CREATE TRIGGER deleted AFTER DELETE ON urls REFERENCING OLD TABLE AS lost EXECUTE FUNCTION count_gains();`,
};

/** Keeps `gains` short. */
export const FOLD_COUNTS = `
  WITH folded AS (DELETE FROM gains WHERE (SELECT pg_try_advisory_xact_lock('gains'::regclass::oid::bigint)) RETURNING *)
  INSERT INTO gains SELECT state, is_held, sum(count) FROM folded GROUP BY 1, 2`;
