/** The options after `?` in a database URL. Drivers pass over those that they do not know, so we refuse them. */
import { quote, UsageError } from '../base/errors.ts';

export type ServerKind = 'mariadb' | 'postgres';

const COMMON = 'sslmode sslrootcert sslcert sslkey connect_timeout';
/** Those that we act on, and those that the driver does. */
const KNOWN: Record<ServerKind, string[]> = {
  postgres: `${COMMON} ssl sslnegotiation uselibpqcompat host port user password options application_name
    fallback_application_name statement_timeout lock_timeout idle_in_transaction_session_timeout query_timeout`.split(
    /\s+/,
  ),
  mariadb: `${COMMON} ssl socketPath localAddress connectTimeout compress flags timezone enableKeepAlive
    keepAliveInitialDelay maxAllowedPacket enableCleartextPlugin allowPublicKeyRetrieval serverPublicKey insecureAuth
    password2 password3`.split(/\s+/),
};

/** MySQL's names for what we call by PostgreSQL's. */
const SYNONYMS = new Map(
  Object.entries({
    sslca: 'sslrootcert',
    socket: 'socketPath',
    disabled: 'disable',
    preferred: 'prefer',
    required: 'require',
    verifyidentity: 'verify-full',
  }),
);
const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'no-verify', 'verify-ca', 'verify-full'];

/** The one of `known` that a word stands for, whatever its case, hyphens and underscores. */
function spelling(word: string, known: string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const sought = bare(SYNONYMS.get(bare(word)) ?? word);
  return known.find((name) => name === word) ?? known.find((name) => bare(name) === sought);
}

function refuse(problem: string): never {
  throw new UsageError(`the database URL ${problem}`);
}

/** The options in one spelling. No message quotes a value, which may be a password. */
export function checkedOptions(given: URLSearchParams, kind: ServerKind): URLSearchParams {
  const options = new URLSearchParams();
  for (const [typed, value] of given) {
    // This is what we use in any case.
    if (/^(?:charset|client_encoding)$/.test(typed) && /^utf-?8(?:mb4)?$/i.test(value)) continue;
    const name =
      spelling(typed, KNOWN[kind]) ??
      refuse(`has the option ${quote(typed)}, which we cannot honour; leave it out`);
    if (options.has(name)) refuse(`sets ${name} twice`);
    options.set(name, value);
  }
  if (!/^[1-9]\d*$/.test(options.get('connect_timeout') ?? '1'))
    refuse('needs a number of seconds for connect_timeout');
  const mode = sslModeOf(options, kind);
  if (mode) options.set('sslmode', mode);
  // This is libpq's name for the usual authorities.
  options.delete('sslrootcert', 'system');
  return options;
}

/** It takes `ssl` out of the options, unless that has a value for the driver of MariaDB. */
function sslModeOf(options: URLSearchParams, kind: ServerKind): string | undefined {
  const hasFiles = ['sslrootcert', 'sslcert', 'sslkey'].some((name) => options.has(name));
  const ssl = options.get('ssl');
  const bySsl =
    ssl === null
      ? undefined
      : /^(?:true|1)$/i.test(ssl)
        ? 'verify-full'
        : /^(?:false|0)$/i.test(ssl)
          ? 'disable'
          : spelling(ssl, SSL_MODES);
  if (ssl !== null && !bySsl) {
    if (kind === 'postgres') refuse('needs true or false for ssl');
    return hasFiles || options.has('sslmode')
      ? refuse('sets TLS both by ssl and by other options')
      : undefined;
  }
  options.delete('ssl');
  const typed = options.get('sslmode');
  const mode =
    typed === null
      ? bySsl
      : (spelling(typed, SSL_MODES) ?? refuse(`needs one of ${SSL_MODES.join(', ')} for sslmode`));
  if (bySsl && (bySsl === 'disable') !== (mode === 'disable')) refuse('has ssl and sslmode at odds');
  if (mode === 'disable') return hasFiles ? refuse('names a certificate, but turns TLS off') : mode;
  if (!mode) return hasFiles ? 'verify-full' : undefined;
  if (mode === 'no-verify' && options.has('sslrootcert'))
    refuse('names an authority, but turns its check off');
  if (kind === 'postgres' && options.get('uselibpqcompat') !== 'true')
    return mode === 'no-verify' ? mode : 'verify-full';
  // We never fall back to plain text.
  return mode.startsWith('verify') ? mode : 'require';
}
