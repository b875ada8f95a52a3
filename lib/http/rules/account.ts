/** The login of a session. It is tried once: after a failure nothing more is sent, so that no account is locked. */
import { InputError, quote, TryLaterError, UsageError } from '../../base/errors.ts';
import { within } from '../../base/within.ts';
import { isWeb } from '../../url/key.ts';
import type { DoorOptions } from '../options.ts';
import type { Door, WebFailure, WebResponse } from '../types.ts';
import { siteOf } from './cookies.ts';
import type { Identity } from './identity.ts';

/** After this many logins in a row that opened nothing, pages are taken to be forbidden to this user for a while. */
const MAX_FUTILE = 2;
const REST_MS = 60_000;
/** A request whose door is paused may never leave. */
const MAX_DRAIN_MS = 30_000;

class LoginError extends InputError {
  readonly code = 'login_failed';

  constructor(url: string, reason: string) {
    super(`login_failed: ${url}: ${reason}`);
  }
}

/** Undefined without `login`. `openDoor` gives a door that nothing pauses. */
export function accountOf(
  options: DoorOptions,
  identity: Identity,
  openDoor: () => Door,
): Account | undefined {
  const { login, loginAs = '', noCookies } = options;
  if (login === undefined) return undefined;
  const url = URL.parse(login);
  // Either may hold a password, so the messages leave them out.
  if (!url || !isWeb(url) || url.username || url.password)
    throw new UsageError('--login: expected the URL of a login page, with no user or password in it');
  const at = loginAs.indexOf(':');
  if (at < 0 || at === loginAs.length - 1)
    throw new UsageError('--login needs USER:PASSWORD in --login-as or CRAWLPIPE_LOGIN_AS');
  if (noCookies) throw new UsageError('--login cannot be used with --no-cookies');
  const [user, password] = [loginAs.slice(0, at), loginAs.slice(at + 1)];
  identity.account = { url, user, password };
  return new Account(url, options, identity, openDoor);
}

export class Account {
  private attempt?: Promise<WebFailure | undefined>;
  private isRenewing = false;
  /** No page has come since the last login. */
  private isFresh = false;
  /** Whether the site showed that the last login worked, beyond not refusing it. */
  private isSure = true;
  /** Whether a login has ever opened a page that was refused before it. */
  private hasOpened = false;
  private futile = 0;
  private loggedInAt = -Infinity;
  /** By host: the requests that are past the gate. */
  private readonly inUse = new Map<string, Set<Promise<unknown>>>();

  constructor(
    private readonly url: URL,
    private readonly options: DoorOptions,
    private readonly identity: Identity,
    private readonly openDoor: () => Door,
  ) {}

  get logins(): number {
    return this.identity.logins;
  }

  /** Resolves once we are logged in, or with the failure of a cap that came first. */
  async ready(): Promise<WebFailure | undefined> {
    for (;;) {
      const attempt = (this.attempt ??= this.begin());
      const refusal = await attempt;
      if (attempt === this.attempt) return refusal;
    }
  }

  async whileUsing<Result>(host: string, work: () => Promise<Result>): Promise<Result> {
    const [others, working] = [this.inUse.getOrInsert(host, new Set()), work()];
    others.add(working);
    try {
      return await working;
    } finally {
      if (others.delete(working) && others.size === 0) this.inUse.delete(host);
    }
  }

  /** Whether a page, or the form that it led to, is on the site of this login. */
  covers(page: URL, form = page.href): boolean {
    return [page, new URL(form)].some((url) => isSameSite(this.url, url));
  }

  noteSuccess(page: URL, wasRefused: boolean): void {
    if (this.isFresh && this.covers(page)) this.isFresh = false;
    if (wasRefused) [this.hasOpened, this.futile] = [true, 0];
  }

  /** Told of a page that was refused under login number `logins`. Returns whether to ask for it again. */
  lapse(
    host: string,
    logins: number,
    { isWall, hasLoggedIn }: { isWall: boolean; hasLoggedIn: boolean },
  ): boolean {
    if (logins < this.logins || this.isRenewing) return true;
    const isRecent = performance.now() - this.loggedInAt < REST_MS;
    if (isRecent && (this.isFresh || hasLoggedIn)) {
      if (isWall && !this.isSure && !this.hasOpened) {
        const reason = 'the site took the form without a word, and still asks for a login';
        this.attempt = Promise.reject(new LoginError(this.url.href, reason));
        this.attempt.catch(() => {});
        return true;
      }
      if (hasLoggedIn) this.futile++;
      return false;
    }
    if (isRecent && this.futile >= MAX_FUTILE) return false;
    if (!isRecent) this.futile = 0;
    // A page that is fetched meanwhile could replace the cookie that the form's token goes with.
    const drained = within(MAX_DRAIN_MS, Promise.allSettled([...(this.inUse.get(host) ?? [])]));
    this.isRenewing = true;
    this.attempt = drained.then(() => this.logIn());
    this.attempt.catch(() => {});
    return true;
  }

  /** An earlier fetcher of the same run may have logged in. */
  private async begin(): Promise<WebFailure | undefined> {
    if (this.logins === 0) this.identity.restore();
    return this.logins > 0 ? undefined : this.logIn();
  }

  private async logIn(): Promise<WebFailure | undefined> {
    const { identity, url } = this;
    const { user, password } = identity.account!;
    const pages = this.options.loginPages!;
    const door = this.openDoor();
    try {
      const page = await door.request({ url: url.href, isStep: true });
      // Some sites serve the form itself with the status for "log in first".
      const shown = page.error ? page.refusedPage : page;
      const form = shown && (await pages.fill(shown, user, password));
      if (!form) {
        // A site leads one who is logged in away from its form.
        if (!page.error && (this.logins > 0 || pages.showsLogout(page)))
          return this.done(this.isSure || pages.showsLogout(page));
        return page.error
          ? this.stop(page)
          : this.fail(
              'the page has no password form; if scripts build it, log in with a browser and give --cookies',
            );
      }
      if (typeof form === 'string') this.fail(form);
      const action = new URL(form.url);
      const isDowngrade = url.protocol === 'https:' && action.protocol !== 'https:';
      if (!isSameSite(url, action) || isDowngrade)
        this.fail(`the password would go to ${action.origin}; give a --login URL there if you trust it`);

      identity.cookies.keepNewSecrets(action, user);
      const answer = await door
        .request({ ...form, isStep: true, hasSecretBody: true, isLink: true })
        .finally(() => identity.cookies.keepNewSecrets());
      if (answer.error) {
        // The page that follows a login is of no use to us, and may be one that we cannot have.
        const isLedOn =
          answer.url !== undefined && answer.error.code !== 'bad_redirect' && !answer.refusedPage;
        if (isLedOn && !pages.leadsToLogin({ url: '' }, answer.url!)) return this.done(false);
        if (answer.error.code === 'capped') return answer;
        this.fail(
          (answer.refusedPage && (await pages.complaintOf(answer.refusedPage))) || answer.error.message,
        );
      }
      return await this.judge(answer);
    } finally {
      await door.close();
    }
  }

  private async judge(answer: WebResponse): Promise<undefined> {
    const pages = this.options.loginPages!;
    const complaint = await pages.complaintOf(answer);
    if (complaint !== undefined) this.fail(complaint);
    return this.done(pages.showsLogout(answer));
  }

  private done(isSure: boolean): undefined {
    [this.isSure, this.isFresh, this.isRenewing, this.loggedInAt] = [isSure, true, false, performance.now()];
    this.identity.noteLogin();
  }

  /** The form could not be had, so no password was sent. */
  private stop(page: WebFailure): WebFailure {
    const { code, message, retryable } = page.error;
    if (code === 'capped') return { error: page.error };
    if (retryable)
      throw new TryLaterError(`cannot get the login page ${quote(this.url.href, 200)}: ${message}`);
    return this.fail(message);
  }

  private fail(reason: string): never {
    throw new LoginError(this.url.href, reason);
  }
}

/** Under one registered name. Another port is another site, but for the step from http to https. */
function isSameSite(one: URL, other: URL): boolean {
  return one.port === other.port && siteOf(one) === siteOf(other);
}
