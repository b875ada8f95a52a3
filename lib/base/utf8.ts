import { isAscii, transcode } from 'node:buffer';
import { discard } from './buffers.ts';

/** For a long text, faster than `toString('utf8')`. */
export function validUtf8Text(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString('latin1');
  const units = transcode(bytes, 'utf8', 'utf16le');
  const text = units.toString('utf16le');
  discard([units]);
  return text;
}
