/** Finds a host's addresses, remembers them, and refuses private ones that hide behind a name. */
import { isIP } from 'node:net';
import { codeOf, messageOf, quote } from '../../base/errors.ts';
import { isLoopbackLiteral, isPrivateAddress } from '../../url/address.ts';
import { FailureError } from '../../records/failures.ts';
import type { DoorOptions, DnsResolver } from '../options.ts';
import { Recent } from '../../base/lru.ts';

export type Addresses = Awaited<ReturnType<DnsResolver>>;

/** The system's resolver does not tell how long its answers hold. */
const LIFETIME_MS = 300_000;
const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

const systemResolver: DnsResolver = (hostname) =>
  process.getBuiltinModule('node:dns').promises.lookup(hostname, { all: true });

export function withoutBrackets(hostname: string): string {
  return hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;
}

export class Dns {
  private readonly known = new Recent<{ addresses: Promise<Addresses>; expires: number }>(10_000);

  constructor(private readonly options: DoorOptions) {}

  /** The addresses at which a URL's host may be reached. A literal address was checked with its URL. */
  async ofTarget(hostname: string): Promise<Addresses> {
    const addresses = await this.lookUp(hostname);
    if (this.options.allowPrivate || literalAddresses(hostname)) return addresses;
    const open = addresses.filter(({ address }) => !isPrivateAddress(address));
    if (open.length > 0) return open;
    const message = `${quote(hostname)} resolves to the private address ${addresses[0]?.address}`;
    throw new FailureError('private_address', `${message}; see --allow-private`);
  }

  async lookUp(hostname: string): Promise<Addresses> {
    try {
      return literalAddresses(hostname) ?? (await this.remembered(hostname));
    } catch (error) {
      this.known.delete(hostname);
      const code = codeOf(error) ?? messageOf(error);
      if (code === 'ENOTFOUND') throw new FailureError('dns_not_found', `no such host: ${quote(hostname)}`);
      throw new FailureError('dns_failed', `cannot look up ${quote(hostname)}: ${code}`);
    }
  }

  private remembered(hostname: string): Promise<Addresses> {
    const entry = this.known.get(hostname);
    if (entry && entry.expires > Date.now()) return entry.addresses;
    const addresses = (this.options.resolve ?? systemResolver)(hostname);
    return this.known.set(hostname, { addresses, expires: Date.now() + LIFETIME_MS }).addresses;
  }
}

function literalAddresses(hostname: string): Addresses | undefined {
  const address = withoutBrackets(hostname);
  const family = isIP(address);
  if (family !== 0) return [{ address, family }];
  return isLoopbackLiteral(hostname) ? LOOPBACK : undefined;
}
