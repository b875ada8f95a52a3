import { fileURLToPath } from 'node:url';

/** A path in dist/. Every bundle lies in a folder of dist/, and this file in one of lib/. */
export function builtPath(path: string): string {
  const up = import.meta.url.endsWith('.ts') ? '../../dist' : '..';
  return fileURLToPath(new URL(`${up}/${path}`, import.meta.url));
}
