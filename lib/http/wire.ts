/** An exchange as an archive wants it. */
import type { Exchange } from './exchange.ts';
import { targetOf } from './hop.ts';
import { blankBytes, blankText, isSecretHeader } from './secrets.ts';
import type { Purpose, WireExchange } from './types.ts';

/** `openHeaders` are those of the request that hold no secret. */
export function wireExchange(
  exchange: Exchange,
  openHeaders: Record<string, string>,
  purpose: Purpose,
): WireExchange {
  const { url, method, body, secrets, keepsWire } = exchange.outgoing;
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
    purpose,
    requestHead: head([`${method} ${targetOf(url)} HTTP/1.1`, ...sent]),
    requestBody: body,
    responseHead: head([`HTTP/1.1 ${status} ${exchange.statusText}`, ...received]),
    body: blankBytes(Buffer.concat(exchange.wireChunks), secrets),
    isWhole: exchange.isWhole && keepsWire,
    ip,
    time: fetchedAt,
  };
}
