/** Opens a socket to an origin: directly or through a proxy, with TLS where the scheme asks for it. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import { codeOf, InputError, messageOf, reasonOf } from '../../base/errors.ts';
import { isPrivateLiteral } from '../../url/address.ts';
import { Dns, withoutBrackets, type Addresses } from './dns.ts';
import { FailureError } from '../../records/failures.ts';
import type { DoorOptions } from '../options.ts';
import { portOf, tunnel } from './proxy.ts';

/** Node's 250 ms would give up on the only working address of a distant host. */
const NEXT_ADDRESS_MS = 2000;

export interface Connected {
  socket: Socket;
  /** The target's address, if it is known. */
  ip?: string;
}

export class Connector {
  readonly dns: Dns;
  private readonly authorities?: string;
  private trust?: SecureContext;

  constructor(options: DoorOptions) {
    this.dns = new Dns(options);
    if (options.caFile) this.authorities = readAuthorities(options.caFile);
  }

  /** Rejects with a FailureError. `onSocket` gets each socket as it is made, and may destroy it with an error. */
  async connect(url: URL, proxy: URL | undefined, onSocket: (socket: Socket) => void): Promise<Connected> {
    if (!proxy) {
      const socket = await openSocket(url, await this.dns.ofTarget(url.hostname), onSocket);
      const ip = socket.remoteAddress;
      return { socket: await this.secure(socket, url, onSocket), ip };
    }
    const addresses = await this.dns.ofTarget(url.hostname).catch((error: FailureError) => {
      // Behind a proxy, outside names often do not resolve at all.
      if (error.failure.code === 'private_address') throw error;
    });
    let socket: Socket;
    try {
      socket = await openSocket(proxy, await this.dns.lookUp(proxy.hostname), onSocket);
      socket = await this.secure(socket, proxy, onSocket);
      if (url.protocol === 'https:') await tunnel(socket, proxy, url);
    } catch (error) {
      throw new FailureError('proxy_failed', `proxy ${proxy.host}: ${messageOf(error)}`);
    }
    // The proxy may resolve a name differently, and a page of unknown address counts as public.
    const ip = isPrivateLiteral(url.hostname) ? addresses?.[0]?.address : undefined;
    return { socket: await this.secure(socket, url, onSocket), ip };
  }

  private async secure(socket: Socket, url: URL, onSocket: (socket: Socket) => void): Promise<Socket> {
    if (url.protocol !== 'https:') return socket;
    const tls = process.getBuiltinModule('node:tls');
    // Naming any authority replaces Node's own, which include those of NODE_EXTRA_CA_CERTS and --use-system-ca.
    this.trust ??= tls.createSecureContext(
      this.authorities
        ? { ca: [...tls.getCACertificates('default'), this.authorities], allowPartialTrustChain: true }
        : {},
    );
    const host = withoutBrackets(url.hostname).replace(/\.$/, '');
    const servername = isIP(host) ? undefined : host;
    const secured = tls.connect({
      socket,
      host,
      servername,
      secureContext: this.trust,
      ALPNProtocols: ['http/1.1'],
    });
    onSocket(secured);
    try {
      await once(secured, 'secureConnect');
      return secured;
    } catch (error) {
      if (!secured.authorizationError) throw new FailureError('tls_failed', `TLS failed: ${briefly(error)}`);
      throw new FailureError('bad_certificate', `certificate not trusted: ${adviceFor(error)}`);
    }
  }
}

async function openSocket(
  url: URL,
  addresses: Addresses,
  onSocket: (socket: Socket) => void,
): Promise<Socket> {
  const socket = connect({
    host: withoutBrackets(url.hostname),
    port: portOf(url),
    // These very addresses were checked: a second look-up could give others.
    lookup: (_name, _options, callback) => setImmediate(callback, null, addresses),
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MS,
    noDelay: true,
  });
  onSocket(socket);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    throw new FailureError('connection_failed', `cannot connect to ${url.host}: ${briefly(error)}`);
  }
}

function adviceFor(error: unknown): string {
  const code = briefly(error);
  if (/^UNABLE_TO_(?:VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/.test(code)) {
    return `${code}; the server leaves out an intermediate certificate, or its authority is private: save the issuer's certificate as PEM (a browser shows it) and give it to --ca-file`;
  }
  // No authority can vouch for a certificate that has expired, or is another host's.
  return code.includes('SELF_SIGNED') ? `${code}; see --ca-file` : code;
}

function briefly(error: unknown): string {
  const code = codeOf(error);
  return code === 'ECONNREFUSED' ? 'connection refused' : (code ?? messageOf(error));
}

function readAuthorities(path: string): string {
  try {
    const text = readFileSync(path, 'latin1');
    if (!text.includes('-----BEGIN CERTIFICATE-----')) throw new Error('no PEM certificate in it');
    return text;
  } catch (error) {
    throw new InputError(`cannot read the authorities in ${JSON.stringify(path)}: ${reasonOf(error)}`);
  }
}
