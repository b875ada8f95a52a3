/**
 * Old servers and CGI scripts write responses that browsers and curl read, and undici's parser refuses. It has no
 * lenient mode, so heads and chunks are put into the standard form as they arrive. This relies on a socket's handing
 * its bytes to its own `push`; the tests of sloppy responses fail if Node stops doing so.
 */
import type { Socket } from 'node:net';

export const MAX_HEADER_BYTES = 100_000;

const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;
/** undici takes a `100 Continue` that it did not ask for as an error. */
const INTERIM = /^\S+ 10[02-9]/;
const CHUNKED = /\ntransfer-encoding[ \t]*:.*chunked/i;
const CHUNK_SIZE = /^[ \t]*0*([\da-f]{1,12})\s*(?:;|$)/i;
const NOTHING: Buffer = Buffer.alloc(0);

/** Returns the function to call before each request on this socket. */
export function tidyResponses(socket: Socket): () => void {
  const push = socket.push.bind(socket);
  /** What has come of the head that is awaited. */
  let held: Buffer | undefined = NOTHING;
  let chunks: Chunks | undefined;

  function tidy(bytes: Buffer): Buffer {
    if (!held) return chunks ? chunks.tidy(bytes) : bytes;
    held = held.length > 0 ? Buffer.concat([held, bytes]) : bytes;
    let length = lengthOfHead(held);
    for (; length > 0 && INTERIM.test(held.toString('latin1', 0, 12)); length = lengthOfHead(held))
      held = held.subarray(length);
    const mayBeHead = 'HTTP/'.startsWith(held.toString('latin1', 0, 5));
    if (length === 0 && mayBeHead && held.length < 2 * MAX_HEADER_BYTES) return NOTHING;
    const whole = held;
    held = undefined;
    // What is too long, or not HTTP, goes to the parser as it is, to be refused.
    if (length === 0 || !mayBeHead) return whole;
    const head = whole.toString('latin1', 0, length);
    const tidied = tidyHead(head);
    chunks = CHUNKED.test(tidied) ? new Chunks() : undefined;
    if (tidied === head && !chunks) return whole;
    return Buffer.concat([Buffer.from(tidied, 'latin1'), tidy(whole.subarray(length))]);
  }

  socket.push = (bytes: Buffer | null) => push(bytes && tidy(bytes));
  return () => {
    held = NOTHING;
    chunks = undefined;
  };
}

/** Up to the end of the first empty line; 0 if there is none yet. */
function lengthOfHead(bytes: Buffer): number {
  for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) {
    const next = bytes[at + 1] === 0x0d ? at + 2 : at + 1;
    if (bytes[next] === 0x0a) return next + 1;
  }
  return 0;
}

function tidyHead(head: string): string {
  const unfolded = head.replace(/\r?\n[ \t]+/g, ' ');
  const [status, ...lines] = unfolded.split(/\r?\n/);
  const isChunked = CHUNKED.test(unfolded);
  const lengths = new Set<string>();
  let [fields, lastFields] = ['', isChunked ? 'Transfer-Encoding: chunked\r\n' : ''];
  for (const line of lines) {
    const [, name, rawValue = ''] = FIELD.exec(line) ?? [];
    if (!name) continue;
    const value = rawValue.replace(/[^\t -~\x80-\xff]/g, ' ');
    const known = name.toLowerCase();
    if (known === 'transfer-encoding') {
      // A compression that is named here is undone as a content coding is. Any other word means nothing.
      for (const coding of value.match(/gzip|deflate/gi) ?? [])
        lastFields += `Content-Encoding: ${coding}\r\n`;
    } else if (known !== 'content-length') fields += `${name}:${value}\r\n`;
    else if (!isChunked) {
      // RFC 9112, 6.3: chunks overrule a length, and equal lengths are one. Those that disagree stay, as an error.
      for (const length of value.split(',')) {
        if (!lengths.has(length.trim())) fields += `${name}:${length}\r\n`;
        lengths.add(length.trim());
      }
    }
  }
  return `${status}\r\n${fields}${lastFields}\r\n`;
}

/** Reads a chunked body whose sizes may be padded and whose lines may end in a bare line feed. */
class Chunks {
  private awaited: 'size' | 'end of data' | 'trailer' | 'nothing' = 'size';
  private dataLeft = 0;
  private line = '';

  /** The data in these bytes as one standard chunk, and then the last chunk if it has come. */
  tidy(bytes: Buffer): Buffer {
    const data: Buffer[] = [];
    let [size, ending] = [0, ''];
    for (let at = 0; at < bytes.length && this.awaited !== 'nothing';) {
      if (this.dataLeft > 0) {
        const part = bytes.subarray(at, at + this.dataLeft);
        data.push(part);
        size += part.length;
        at += part.length;
        this.dataLeft -= part.length;
        continue;
      }
      const end = bytes.indexOf(0x0a, at) + 1;
      this.line += bytes.toString('latin1', at, end || bytes.length);
      at = end || bytes.length;
      const isTooLong = this.line.length > MAX_HEADER_BYTES;
      if (end === 0 && !isTooLong) break;
      ending = isTooLong ? this.refuse() : this.readLine(this.line.trim());
      this.line = '';
    }
    if (size === 0) return Buffer.from(ending);
    return Buffer.concat([Buffer.from(`${size.toString(16)}\r\n`), ...data, Buffer.from(`\r\n${ending}`)]);
  }

  /** Returns what ends the body, if this line does. */
  private readLine(line: string): string {
    if (this.awaited === 'size') {
      const digits = CHUNK_SIZE.exec(line)?.[1];
      if (digits === undefined) return this.refuse();
      this.dataLeft = parseInt(digits, 16);
      this.awaited = this.dataLeft > 0 ? 'end of data' : 'trailer';
    } else if (this.awaited === 'end of data') {
      if (line !== '') return this.refuse();
      this.awaited = 'size';
    } else if (line === '') {
      this.awaited = 'nothing';
      return '0\r\n\r\n';
    }
    return '';
  }

  /** A size that the parser refuses too. */
  private refuse(): string {
    this.awaited = 'nothing';
    return '?\r\n';
  }
}
