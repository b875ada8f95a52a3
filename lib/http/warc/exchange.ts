/** An exchange as an archive wants it. */
import type { Exchange } from '../wire/exchange.ts';
import { targetOf } from '../hop.ts';
import { blankBytes, blankText, isSecretHeader } from '../rules/secrets.ts';
import type { WireExchange } from '../types.ts';

/** `openHeaders` are those of the request that hold no secret. */
export function wireExchange(exchange: Exchange, openHeaders: Record<string, string>): WireExchange {
  const { url, method, body, secrets, wire } = exchange.outgoing;
  const { status, ip, fetchedAt } = exchange.head!;
  const raw = exchange.rawHeaders.map((bytes) => bytes.toString('latin1'));
  const received = raw.flatMap((name, index) => {
    const isKept =
      index % 2 === 0 && !isSecretHeader(name.toLowerCase()) && !/^transfer-encoding$/i.test(name);
    return isKept ? [`${name}: ${raw[index + 1] ?? ''}`] : [];
  });
  const sent = Object.entries({ host: url.host, ...openHeaders }).map(([name, value]) => `${name}: ${value}`);
  const head = (lines: string[]): string => blankText(`${lines.join('\r\n')}\r\n\r\n`, secrets);
  return {
    url: url.href,
    requestHead: head([`${method} ${targetOf(url)} HTTP/1.1`, ...sent]),
    requestBody: body,
    responseHead: head([`HTTP/1.1 ${status} ${exchange.statusText}`, ...received]),
    body: () => (secrets.length > 0 ? blanked(wire!.blocks(), secrets) : wire!.blocks()),
    isWhole: exchange.isWhole,
    ip,
    time: fetchedAt,
  };
}

/** The end of each block is held back, since a secret may go on in the next. */
function* blanked(blocks: Iterable<Buffer>, secrets: readonly string[]): Generator<Buffer, void> {
  const overlap = Math.max(...secrets.map((secret) => Buffer.byteLength(secret)));
  let held: Buffer = Buffer.alloc(0);
  for (const block of blocks) {
    const bytes = blankBytes(Buffer.concat([held, block]), secrets);
    held = bytes.subarray(-overlap);
    yield bytes.subarray(0, bytes.length - held.length);
  }
  yield held;
}
