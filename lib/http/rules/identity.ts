/** What a request says about who sends it, and which origins may learn what. */
import { existsSync, readFileSync } from 'node:fs';
import { quote, UsageError } from '../../base/errors.ts';
import { replaceFile } from '../../store/temp-file.ts';
import { isLoopbackLiteral } from '../../url/address.ts';
import { isWeb } from '../../url/key.ts';
import { Cookies, siteOf as registeredName, readCookiesTxt } from './cookies.ts';
import { isAtOwnOrigin, isThirdParty, type Hop, type Rule } from '../hop.ts';
import { LOOPBACK_USER_AGENT, type DoorOptions } from '../options.ts';
import type { SharedSession } from '../types.ts';
import { basicAuth, basicAuthOf, secretsOfHeaders, withoutUserinfo } from './secrets.ts';

type Fields = Record<string, string>;

/** These say what kind of answer is wanted, and can go anywhere. */
const OPEN_HEADER = /^(?:accept|accept-language|from|cache-control|referer)$/;
export const isOurHeader = (name: string): boolean =>
  /^(?:user-agent|host|connection|keep-alive|upgrade|expect|content-length|transfer-encoding)$/.test(name);

interface Saved extends SharedSession {
  origins: string[];
}

/** A password of this shape may well be in a site's text, where stars would spoil the text and give the password away. */
const WORD = /^\p{Lu}?\p{Ll}{1,14}$/u;

/** Refuses to go beyond this machine without saying who we are. */
export function requireContact({ userAgent = '' }: DoorOptions): Rule {
  if (/\S@\S+\.\S|https?:\/\/\S|www\.\S/i.test(userAgent)) return (next) => next;
  const problem = userAgent ? 'the user agent has no e-mail address or URL' : 'no user agent';
  const message = `${problem}: set --user-agent or CRAWLPIPE_USER_AGENT, as in 'mothlist (me@example.org)'`;
  return (next) => (hop) =>
    isLoopbackLiteral(hop.url.hostname) ? next(hop) : Promise.reject(new UsageError(message));
}

export class Identity {
  /** For a login form. */
  account?: { url: URL; user: string; password: string };
  /** How many times this run has logged in by that form. */
  logins = 0;
  readonly userAgent: string;
  /** These go to every origin. */
  readonly openHeaders: Fields;
  private readonly usersHeaders: Fields = {};
  private readonly hasUsersHeaders: boolean;
  /** The origins that get `usersHeaders`. */
  private readonly origins: Set<string>;
  /** From `user:password@` in the URLs that the user gave. */
  private readonly basicLogins = new Map<string, string>();
  private areOriginsNamed: boolean;
  private hasWarned = false;
  private ambiguity?: UsageError;

  constructor(
    private readonly options: DoorOptions,
    readonly cookies = new Cookies(),
  ) {
    this.userAgent = options.userAgent?.trim() || LOOPBACK_USER_AGENT;
    this.openHeaders = { 'user-agent': headerValue('--user-agent', this.userAgent), accept: '*/*' };
    for (const line of options.header ?? []) {
      const [name, value] = parseHeader(line);
      (OPEN_HEADER.test(name) ? this.openHeaders : this.usersHeaders)[name] = value;
    }
    if (options.basicAuth !== undefined) {
      if (!options.basicAuth.includes(':')) throw new UsageError('--basic-auth: expected USER:PASSWORD');
      this.usersHeaders.authorization = basicAuth(options.basicAuth);
    }
    this.hasUsersHeaders = Object.keys(this.usersHeaders).length > 0;
    this.origins = new Set(options.authOrigin?.map((url) => new URL(url).origin));
    this.areOriginsNamed = this.origins.size > 0;
  }

  trust(origins: string[] = []): void {
    if (this.options.authOrigin?.length) return;
    for (const origin of origins) this.origins.add(origin);
    this.areOriginsNamed ||= origins.length > 0;
  }

  async load(): Promise<void> {
    const { cookies } = this.options;
    if (cookies) await readCookiesTxt(cookies, this.cookies);
    this.restore();
  }

  noteLogin(): void {
    this.logins++;
    this.cookies.accounts.add(this.accountName());
    this.cookies.rename(this.account!.url);
    this.save();
  }

  /** Takes up what other fetchers of the run have saved. */
  restore(): void {
    if (this.cookies.accounts.has(this.accountName())) this.logins ||= 1;
    const { sessionFile } = this.options;
    if (!sessionFile || !existsSync(sessionFile)) return;
    const session = JSON.parse(readFileSync(sessionFile, 'utf8')) as Saved;
    this.logins = session.logins;
    this.cookies.restoreSecrets(session.secretCookies);
    this.cookies.restore(session.cookies);
    if (!this.areOriginsNamed) for (const origin of session.origins) this.origins.add(origin);
  }

  private accountName(): string {
    return JSON.stringify([this.account?.url, this.account?.user]);
  }

  offer(): SharedSession {
    return { cookies: this.cookies.save(), secretCookies: this.cookies.saveSecrets(), logins: this.logins };
  }

  take({ cookies, secretCookies, logins }: SharedSession): void {
    this.logins = Math.max(this.logins, logins);
    this.cookies.restoreSecrets(secretCookies);
    this.cookies.merge(cookies);
  }

  save(): void {
    const { sessionFile } = this.options;
    const session: Saved = { ...this.offer(), origins: [...this.origins] };
    if (!sessionFile || session.cookies.length + session.origins.length === 0) return;
    // A fetcher that has nothing of a later login must not undo it.
    if (
      existsSync(sessionFile) &&
      (JSON.parse(readFileSync(sessionFile, 'utf8')) as Saved).logins > this.logins
    )
      return;
    replaceFile(sessionFile, JSON.stringify(session), { mode: 0o600 });
  }

  logIn(text: string): string {
    const url = text.includes('@') && URL.parse(text);
    const login = url && basicAuthOf(url);
    if (login) this.basicLogins.set(url.origin, login);
    return withoutUserinfo(text);
  }

  /** Takes note of a URL that is asked for, and gives the login that its origin has at this moment. */
  note(url: URL, isLink = false): string | undefined {
    if (!isLink && (url.username || url.password)) this.logIn(url.href);
    this.chooseOrigin(url, isLink);
    return this.basicLogins.size > 0 ? this.basicLogins.get(url.origin) : undefined;
  }

  /** Unless origins were named, the user's headers go to the one origin of the URLs that are no links. */
  private chooseOrigin(url: URL, isLink: boolean): void {
    if (!this.hasUsersHeaders || this.areOriginsNamed || !isWeb(url)) return;
    if (!isLink) this.origins.add(url.origin);
    if (this.origins.size === 1 && !this.ambiguity) return;
    const problem = this.origins.size === 0 ? 'the URLs are links' : 'the URLs have several origins';
    // Requests that are accepted and not yet sent must not take the headers with them.
    this.origins.clear();
    throw (this.ambiguity ??= new UsageError(
      `${problem}: say with --auth-origin URL which site is to get --header and --basic-auth`,
    ));
  }

  /** The user's headers that this origin may see. */
  headersFor(hop: Hop): Fields | undefined {
    const { origin } = hop.url;
    if (isThirdParty(hop) && !this.origins.has(hop.request.forPage!.origin)) return undefined;
    const login = (isAtOwnOrigin(hop) && hop.login) || this.basicLogins.get(origin);
    const headers = this.hasUsersHeaders && this.origins.has(origin) ? this.usersHeaders : undefined;
    return login ? { ...headers, authorization: login } : headers;
  }

  /** What a response to this hop must not be allowed to repeat. */
  secretsFor(hop: Hop): string[] {
    const { credentials = {} } = hop.request;
    return [
      ...secretsOfHeaders(this.headersFor(hop)),
      ...Object.values(credentials),
      ...this.cookies.secretsFor(hop.url),
      ...this.passwordsFor(hop),
    ];
  }

  /** The password as it is, as a form sends it, and as a page may show it again. */
  private passwordsFor({ url, request }: Hop): string[] {
    if (!this.account || registeredName(url) !== registeredName(this.account.url)) return [];
    const { password } = this.account;
    if (WORD.test(password) && !request.hasSecretBody)
      return [`value="${password}"`, `value='${password}'`, `password=${password}`];
    const escaped = password.replace(
      /[&<>"]/g,
      (mark) => `&${{ '&': 'amp', '<': 'lt', '>': 'gt' }[mark] ?? 'quot'};`,
    );
    const inPages = ["'", '&#39;', '&#039;', '&#x27;'].map((apostrophe) =>
      escaped.replaceAll("'", apostrophe),
    );
    return [
      password,
      new URLSearchParams({ '': password }).toString().slice(1),
      JSON.stringify(password).slice(1, -1),
      ...inPages,
    ];
  }

  /** Says once that the user's headers were kept from an origin that asks for a login, or seems the same site. */
  warnIfWithheld({ origin }: URL, status?: number): void {
    if (!this.hasUsersHeaders || this.hasWarned || this.origins.has(origin)) return;
    const isTwin = [...this.origins].some((trusted) => siteOf(trusted) === siteOf(origin));
    if (!isTwin && status !== 401 && status !== 403) return;
    this.hasWarned = true;
    this.options.onWarning?.(`--header and --basic-auth were not sent to ${origin}; see --auth-origin`);
  }
}

function siteOf(origin: string): string {
  return origin.replace(/^https?:\/\/(?:www\.)?/, '');
}

function parseHeader(line: string): [name: string, value: string] {
  const [, typedName, value] = /^\s*([\w!#$%&'*+.^`|~-]+) *:(.*)$/s.exec(line) ?? [];
  // The line may hold a secret, so the message leaves it out.
  if (!typedName) throw new UsageError("--header: expected 'NAME: VALUE'");
  const name = typedName.toLowerCase();
  if (isOurHeader(name)) {
    const advice = name === 'user-agent' ? '; use --user-agent' : '';
    throw new UsageError(`--header: cannot set ${quote(typedName)}${advice}`);
  }
  return [name, headerValue('--header', value!.trim())];
}

/** Headers are written as latin1, so other text goes as its UTF-8 bytes. */
function headerValue(option: string, value: string): string {
  if (/(?!\t)\p{Cc}/u.test(value)) throw new UsageError(`${option}: the value holds a control character`);
  return Buffer.from(value).toString('latin1');
}
