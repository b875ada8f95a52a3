import { stateServer } from '../../store/address.ts';
import { stateDirOf, type DoorOptions } from '../options.ts';
import { openSqliteStore } from './sqlite.ts';
import type { HostStore } from './store.ts';

export async function openStore(options: Pick<DoorOptions, 'stateDir' | 'signal'>): Promise<HostStore> {
  const server = stateServer(options.stateDir);
  if (server) return (await import('./postgres.ts')).openPostgresStore(server, options.signal);
  return openSqliteStore(stateDirOf(options));
}
