/** Which hosts are one server, and so share a pace. A port is a part of every key. */
import { isIP } from 'node:net';
import { hostKey, withoutWww } from '../../url/key.ts';

/** Unrelated sites on one address together get the pace of this many hosts. */
const HOSTS_PER_ADDRESS = 8;

/** Hosts that share a clock. The key has an `@`, which no host's key has. */
export interface Group {
  key: string;
  /** The group may have the load of this many hosts. */
  hosts: number;
}

export type LookUp = (hostname: string) => Promise<{ address: string; family: number }[]>;

export const isGroupKey = (key: string): boolean => key.includes('@');

/** A host's groups: its name with and without `www.`, its site's names on its address, and all on that address. */
export async function groupsOf(url: URL, lookUp: LookUp): Promise<Group[]> {
  const port = url.port && `:${url.port}`;
  const all = (address: string): Group => ({ key: `@${address}${port}`, hosts: HOSTS_PER_ADDRESS });
  const name = url.hostname.replace(/^\[|[\].]$/g, '');
  if (isIP(name)) return [all(name)];
  const [{ getDomain }, addresses] = await Promise.all([
    import('tldts'),
    lookUp(url.hostname).catch(() => []),
  ]);
  // A name with several addresses counts under the same one, in whatever order they are given.
  const address = addresses.toSorted((a, b) => a.family - b.family || (a.address < b.address ? -1 : 1))[0]
    ?.address;
  const site = getDomain(name, { allowPrivateDomains: true }) ?? name;
  const spellings = { key: `${withoutWww(hostKey(url))}@`, hosts: 1 };
  // Behind a proxy the address may be unknown. A site's names are then taken to be on one.
  const names = { key: `${site}@${address ?? '?'}${port}`, hosts: 1 };
  return address ? [spellings, names, all(address)] : [spellings, names];
}
