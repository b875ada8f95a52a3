/** Servers call a .gz file an encoded one, as they do a file that they compress on its way. This tells the two apart. */
import type { ResponseHead } from '../../http/types.ts';
import { codingsOf } from '../../http/wire/decode.ts';
import type { Target } from './folder.ts';

const PACKED_TYPE = /^(?:t?gz|tar\.gz|zst)$/;
const PACKED_NAME = /\.(?:t?gz|svgz|zst)(?:["';]|$)/i;

export function isEncoded({ headers }: ResponseHead): boolean {
  return codingsOf(headers['content-encoding']).length > 0;
}

/** Whether the publisher's file is likely to be the compressed one. */
export function seemsPacked({ url, headers }: ResponseHead, { place, source, expected }: Target): boolean {
  const types = expected.types.filter((type) => type !== 'any');
  if (types.length > 0) return types.some((type) => PACKED_TYPE.test(type));
  const names = [
    place,
    ...[url, source].map((address) => address.split('?')[0]!),
    headers['content-disposition'],
  ];
  if (names.some((name) => PACKED_NAME.test(String(name)))) return true;
  const type = String(headers['content-type'] ?? '');
  if (/^application\/(?:x-)?(?:gzip|gunzip|zstd|tgz|g?tar|compressed)/i.test(type))
    return !place.endsWith('.tar');
  // `x-gzip` is what Apache's AddEncoding says of a stored file.
  return /x-gzip/i.test(String(headers['content-encoding'])) && /^(?:$|\w+\/octet-stream)/i.test(type);
}
