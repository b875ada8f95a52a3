/** Where the tests of the loop keep their state: in files, or in PostgreSQL when test/services runs them. */
import { join } from 'node:path';
import { startPostgres } from './databases.ts';
import { tempDir } from './run.ts';

let server: Awaited<ReturnType<typeof startPostgres>> | undefined;

export async function usePostgres(t: Parameters<typeof startPostgres>[0]) {
  server = await startPostgres(t);
}

export const newFrontier = async () => (await server?.newDatabase())?.url ?? join(tempDir(), 's.db');
export const newStateDir = async () => (await server?.newDatabase())?.url ?? tempDir();
