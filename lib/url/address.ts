import ipaddr from 'ipaddr.js';

/** A crawl asks about one address for page after page, and parsing it is slow. */
let last: { address: string; range?: string } = { address: '' };

/** The range that an IP address lies in, or undefined for text that is no IP address. */
function rangeOf(address: string): string | undefined {
  if (address === last.address) return last.range;
  if (!/^[\d.]+$|:/.test(address)) return undefined;
  const bare = address.replace(/^\[(.*)\]$/, '$1');
  const range = ipaddr.isValid(bare) ? ipaddr.process(bare).range() : undefined;
  last = { address, range };
  return range;
}

/** IPv6 ranges that stand for hosts on the public internet, beside ordinary unicast. */
const PUBLIC_RANGES = new Set(['unicast', 'rfc6052', '6to4', 'teredo']);

/** Loopback, private, link-local and every other address that is not on the public internet. */
export function isPrivateAddress(address: string): boolean {
  return !PUBLIC_RANGES.has(rangeOf(address) ?? 'unicast');
}

function isLocalhost(hostname: string): boolean {
  return /(?:^|\.)localhost\.?$/.test(hostname);
}

/** Whether a URL's host name says by itself, with no look-up, that it is private. */
export function isPrivateLiteral(hostname: string): boolean {
  return isLocalhost(hostname) || isPrivateAddress(hostname);
}

export function isLoopbackLiteral(hostname: string): boolean {
  return isLocalhost(hostname) || rangeOf(hostname) === 'loopback';
}
