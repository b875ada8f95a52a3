import type { JsonRecord } from '../../records/types.ts';
import { isPrivateAddress, isPrivateLiteral } from '../../url/address.ts';
import { typedUrl } from '../../url/typed.ts';
import type { ApiSource } from './client.ts';

/** A fetcher allows a private address that the user gave, so a link to one must say that a public service gave it. */
export function markPrivateLinks(results: JsonRecord[], { url, ip }: ApiSource): void {
  if (ip !== undefined && isPrivateAddress(ip)) return;
  const isPrivate = (link: unknown): boolean => typeof link === 'string' && isPrivateLiteral(hostOf(link));
  for (const result of results) {
    if (!isPrivate(result.url) && !isPrivate(result.pdf_url)) continue;
    Object.assign(result, { parent: new URL(url).origin, parent_ip: ip });
  }
}

function hostOf(link: string): string {
  try {
    return new URL(typedUrl(link)).hostname;
  } catch {
    return '';
  }
}
