/**
 * Old servers and CGI scripts write heads that browsers and curl read, and undici's parser refuses. It has no
 * lenient mode, so each head is put into the standard form on its way from the socket. This relies on undici's
 * reading with `socket.read()`; the test of sloppy heads fails if it stops doing so.
 */
import type { Socket } from 'node:net';

export const MAX_HEADER_BYTES = 100_000;

const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;
/** undici takes a `100 Continue` that it did not ask for as an error. */
const INTERIM = /^\S+ 10[02-9]/;

/** Returns the function to call before each request on this socket, which its parser must read with `read()`. */
export function tidyHeads(socket: Socket): () => void {
  const read = socket.read.bind(socket) as (size?: number) => Buffer | null;
  /** What has come of the head that is awaited. */
  let held: Buffer | undefined = Buffer.alloc(0);

  socket.read = (size) => {
    if (!held || size !== undefined) return read(size);
    for (let chunk; (chunk = read());) {
      held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
      let length = lengthOfHead(held);
      for (; length > 0 && INTERIM.test(held.toString('latin1', 0, 12)); length = lengthOfHead(held))
        held = held.subarray(length);
      // What is too long, or not HTTP, goes to the parser as it is, to be refused.
      const mayBeHead = 'HTTP/'.startsWith(held.toString('latin1', 0, 5));
      if (length === 0 && mayBeHead && held.length < 2 * MAX_HEADER_BYTES) continue;
      const bytes = held;
      held = undefined;
      const head = bytes.toString('latin1', 0, length);
      const tidied = head && mayBeHead ? tidy(head) : head;
      return tidied === head ? bytes : Buffer.concat([Buffer.from(tidied, 'latin1'), bytes.subarray(length)]);
    }
    return null;
  };
  return () => (held = Buffer.alloc(0));
}

/** Up to the end of the first empty line; 0 if there is none yet. */
function lengthOfHead(bytes: Buffer): number {
  for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) {
    const next = bytes[at + 1] === 0x0d ? at + 2 : at + 1;
    if (bytes[next] === 0x0a) return next + 1;
  }
  return 0;
}

function tidy(head: string): string {
  const [status, ...lines] = head.replace(/\r?\n[ \t]+/g, ' ').split(/\r?\n/);
  // RFC 9112, 6.3: chunks overrule a length. Lengths that disagree stay, and are an error.
  const isChunked = /\ntransfer-encoding[ \t]*:.*chunked/i.test(head);
  const lengths = new Set<string>();
  let tidied = `${status}\r\n`;
  for (const line of lines) {
    const [, name, value = ''] = FIELD.exec(line) ?? [];
    if (!name) continue;
    if (name.toLowerCase() === 'content-length') {
      if (isChunked || lengths.has(value.trim())) continue;
      lengths.add(value.trim());
    }
    tidied += `${name}:${value.replace(/[^\t -~\x80-\xff]/g, ' ')}\r\n`;
  }
  return `${tidied}\r\n`;
}
