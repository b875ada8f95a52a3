import { isAscii, transcode } from 'node:buffer';

/** For a long text, faster than `toString('utf8')`. */
export function validUtf8Text(bytes: Buffer): string {
  return isAscii(bytes) ? bytes.toString('latin1') : transcode(bytes, 'utf8', 'utf16le').toString('utf16le');
}
