/** The cookies of a run. Their library loads when the first one comes. */
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { unescape } from 'node:querystring';
import type * as ToughCookie from 'tough-cookie';
import { InputError, quote, reasonOf } from '../../base/errors.ts';
import { loadLibrary } from '../../base/load.ts';
import { asUtf8 } from '../../records/read/input.ts';
import { Recent } from '../../base/lru.ts';
import type { SavedCookies, SecretCookies } from '../types.ts';
import { blankText, isSecretCookie, secretsIn } from './secrets.ts';

const SITES_KEPT = 10_000;
/** As in browsers. */
const MAX_COOKIES_PER_SITE = 180;
const MAX_COOKIE_LENGTH = 4096;

let loaded: typeof ToughCookie | undefined;
const library = (): typeof ToughCookie => (loaded ??= loadLibrary<typeof ToughCookie>('tough-cookie'));

type SiteJar = { site: string; id: string; jar: ToughCookie.CookieJar; stored: number };

export class Cookies {
  /** The accounts to which these cookies have logged in, for the sessions that share them. */
  readonly accounts = new Set<string>();
  /** A jar for each site, so that a crawl of many can forget the oldest. */
  private readonly jars = new Recent<SiteJar>(SITES_KEPT);
  private isEmpty = true;
  /** By site and name: the user's cookies that are secrets, each with the value in the file and the latest two. */
  private readonly secrets = new Map<string, Map<string, string[]>>();

  /** By site: the cookies that `merge` was last given. */
  private readonly merged = new Recent<Set<string>>(SITES_KEPT);

  private login?: { site: string; user: string };

  secretsFor(url: URL): string[] {
    return this.secrets.size === 0 ? [] : [...(this.secrets.get(siteOf(url))?.values() ?? [])].flat();
  }

  addSecret(name: string, value: string, url: URL): void {
    const byName = this.secrets.getOrInsertComputed(siteOf(url), () => new Map());
    // A file can have one name for several hosts or paths.
    byName.set(byName.has(name) ? `${name}=${value}` : name, [value]);
  }

  /** Until it is called with nothing, the site's cookies are taken for a login's, and those that look it are secrets. */
  keepNewSecrets(url?: URL, user = ''): void {
    this.login = url && { site: siteOf(url), user };
  }

  saveSecrets(): SecretCookies {
    return Array.from(this.secrets, ([site, byName]) => [site, [...byName]]);
  }

  restoreSecrets(saved: SecretCookies): void {
    for (const [site, byName] of saved)
      this.secrets.set(site, new Map([...(this.secrets.get(site) ?? []), ...byName]));
  }

  /** The forms that came before a login are stale after it. */
  rename(url: URL): void {
    const entry = this.jars.get(siteOf(url));
    if (entry) entry.id = newId();
  }

  headerFor(url: URL): string | undefined {
    return (!this.isEmpty && this.jars.get(siteOf(url))?.jar.getCookieStringSync(url.href)) || undefined;
  }

  /** A name for the cookies of this site, if it has given any. It lasts until the next login. */
  idFor(url: URL): string | undefined {
    return this.isEmpty ? undefined : this.jars.get(siteOf(url))?.id;
  }

  forScripts(url: URL): string[] {
    const jar = this.isEmpty ? undefined : this.jars.get(siteOf(url))?.jar;
    return jar?.getCookiesSync(url.href, { http: false }).map((cookie) => cookie.cookieString()) ?? [];
  }

  setByScript(setCookie: string, url: URL): void {
    this.store(setCookie, url, false);
  }

  blank(text: string, url: URL): string {
    return blankText(text, secretsIn(this.secretsFor(url)));
  }

  store(setCookie: string, url: URL, http = true): void {
    if (setCookie.length > MAX_COOKIE_LENGTH) return;
    const site = siteOf(url);
    const entry =
      this.jars.get(site) ?? this.add(site, new (library().CookieJar)(undefined, { looseMode: true }));
    const cookie = entry.jar.setCookieSync(setCookie, url.href, { ignoreError: true, http });
    if (cookie && this.login?.site === site && !this.secrets.get(site)?.has(cookie.key)) {
      const { key, value, httpOnly } = cookie;
      // A page must be able to repeat the user's name, and a token that its forms send back.
      const isShown = unescape(value) === this.login.user || /[cx]srf/i.test(key);
      if (!isShown && cookie.TTL() > 0 && isSecretCookie(key, value, httpOnly))
        this.addSecret(key, value, url);
    }
    if (cookie) this.noteRenewal(site, cookie);
    if (++entry.stored % MAX_COOKIES_PER_SITE !== 0) return;
    const saved = entry.jar.serializeSync();
    this.restore([[site, { ...saved, id: entry.id, cookies: saved.cookies.slice(-MAX_COOKIES_PER_SITE) }]]);
  }

  save(): SavedCookies {
    return this.jars.values().map(({ site, id, jar }) => [site, { ...jar.serializeSync(), id }]);
  }

  /** Takes only what is new since the last call, so that a cookie that we have renewed meanwhile stays. */
  merge(saved: SavedCookies): void {
    const textOf = ({ domain, path, key, value }: ToughCookie.SerializedCookie): string =>
      JSON.stringify([domain, path, key, value]);
    for (const [site, jar] of saved) {
      const known = this.merged.get(site);
      const news = jar.cookies.filter((cookie) => !known?.has(textOf(cookie)));
      this.merged.set(site, new Set(jar.cookies.map(textOf)));
      if (news.length === 0) continue;
      // Of two cookies with one name and path, the later stands.
      const own = this.jars.get(site)?.jar.serializeSync().cookies ?? [];
      this.restore([[site, { ...jar, cookies: [...own, ...news] }]]);
    }
  }

  restore(saved: SavedCookies): void {
    for (const [site, jar] of saved) {
      this.add(site, library().CookieJar.deserializeSync(jar), jar.id as string | undefined);
      for (const cookie of this.secrets.has(site) ? jar.cookies : [])
        this.noteRenewal(site, library().Cookie.fromJSON(cookie)!);
    }
  }

  /** A site logs a visitor out with a value such as "deleted" and an end in the past. */
  private noteRenewal(site: string, cookie: ToughCookie.Cookie): void {
    const values = this.secrets.get(site)?.get(cookie.key);
    if (!values || values.includes(cookie.value) || cookie.TTL() <= 0) return;
    if (values.push(cookie.value) > 3) values.splice(1, 1);
  }

  private add(site: string, jar: ToughCookie.CookieJar, id = newId()): SiteJar {
    this.isEmpty = false;
    return this.jars.set(site, { site, id, jar, stored: 0 });
  }
}

const newId = (): string => randomUUID().slice(0, 13);

export function siteOf({ hostname }: URL): string {
  return library().getPublicSuffix(hostname, { allowSpecialUseDomain: true, ignoreError: true }) ?? hostname;
}

/** Adds the cookies of a file in Netscape's format, as curl, wget and browser extensions write it. */
export async function readCookiesTxt(path: string, cookies: Cookies): Promise<void> {
  const { text } = process.getBuiltinModule('node:stream/consumers');
  const content = await text(asUtf8(createReadStream(path))).catch((error) => {
    throw new InputError(`cannot read the cookies in ${JSON.stringify(path)}: ${reasonOf(error)}`);
  });
  for (const [index, line] of content.split(/\r\n?|\n/).entries()) {
    const entry = line.replace(/^#HttpOnly_/, '').trimStart();
    if (entry === '' || entry.startsWith('#')) continue;
    const fields = entry.split(entry.includes('\t') ? '\t' : / +/);
    const [domain = '', hasSubdomains, cookiePath, isSecure, expires, name, ...value] = fields;
    const host = domain.replace(/^\./, '');
    const url = URL.parse(`https://${host}/`);
    // The line may hold a secret, so the message leaves it out.
    if (!url || name === undefined || !/^(?:true|false)$/i.test(hasSubdomains!)) {
      throw new InputError(
        `${quote(path, 200)}: line ${index + 1}: not the seven fields of a cookies.txt line`,
      );
    }
    const attributes = [`${name}=${value.join(' ')}`, `Path=${cookiePath}`];
    if (/true/i.test(hasSubdomains!) && siteOf(url).includes('.') && !/^[\d.]+$/.test(host))
      attributes.push(`Domain=${url.hostname}`);
    if (/true/i.test(isSecure!)) attributes.push('Secure');
    if (Number(expires) > 0) attributes.push(`Max-Age=${Math.floor(Number(expires) - Date.now() / 1000)}`);
    cookies.store(Buffer.from(attributes.join('; ')).toString('latin1'), url);
    if (isSecretCookie(name, value.join(' '), line.startsWith('#HttpOnly_')))
      cookies.addSecret(name, value.join(' '), url);
  }
}
