/** Logs in before the first request and again when the session lapses, and lets no login form pass for a page. */
import { Recent } from '../../base/lru.ts';
import { Queue } from '../../base/queue.ts';
import { failure } from '../../records/failures.ts';
import type { Failure } from '../../records/types.ts';
import { isThirdParty, type Fetcher, type Hop, type Outcome, type Rule } from '../hop.ts';
import { DEFAULTS, type DoorOptions } from '../options.ts';
import type { Account } from './account.ts';
import type { LoginPages, WebRequest } from '../types.ts';

const PLACES_KEPT = 1000;

/** Without `--login`. */
function nameWalls(pages: LoginPages, options: DoorOptions): Rule {
  const advice = options.cookies ? 'the cookies may have lapsed; see --login' : 'see --login';
  return (next) => (hop) =>
    isExempt(hop)
      ? next(hop)
      : visit(next, hop, pages, options).then((seen) => (seen.isWall ? walled(seen, advice) : seen));
}

export function logIn(options: DoorOptions, account?: Account): Rule {
  const { loginPages: pages, perHost = DEFAULTS.perHost } = options;
  if (!pages) return (next) => next;
  if (!account || options.cache === 'only') return nameWalls(pages, options);
  const gates = new Map<string, Gate>();
  /** The data that a fresh login did not open. Every page of a site may ask for it, and must not cost a login each. */
  const closedData = new Recent<true>(PLACES_KEPT);

  /** Whether a new login might open what a page's script was refused. */
  function mayOpen({ url, request }: Hop, { error }: Outcome): boolean {
    // A page from an earlier session sends that session's token, which no login makes good.
    if (error?.code === 'forbidden' && request.forPage!.isStale()) return false;
    return !closedData.get(placeOf(url));
  }

  async function fetchAsMember(
    next: Fetcher,
    hop: Hop,
    account: Account,
    hasLoggedIn = false,
  ): Promise<Outcome> {
    const refusal = await account.ready();
    if (refusal) return refusal;
    const [{ host }, { logins }] = [hop.url, account];
    const seen = await account.whileUsing(host, () => visit(next, hop, pages!, options));
    const isWall = seen.isWall === true;
    const isData = hop.request.forPage !== undefined;
    if (!seen.error && !isWall) {
      // Data that needs its page's token opens only once that page has been fetched anew.
      const wasClosed = isData && closedData.get(placeOf(hop.url)) === true;
      if (wasClosed) closedData.delete(placeOf(hop.url));
      account.noteSuccess(hop.url, hasLoggedIn || wasClosed);
    }
    if (!isWall && !isTurnedAway(seen)) return seen;
    if (!account.covers(hop.url, seen.url ?? seen.response?.url))
      return isWall ? walled(seen, '--login is for another site') : seen;
    const asksAgain =
      (!isData || hasLoggedIn || mayOpen(hop, seen)) &&
      account.lapse(host, logins, { isWall: isWall && !isData, hasLoggedIn });
    if (!asksAgain) {
      if (isData && hasLoggedIn) closedData.set(placeOf(hop.url), true);
      return isWall ? walled(seen, 'logging in does not open it') : seen;
    }
    if (hop.once?.mayHaveArrived) return walled(seen, 'the session had lapsed');
    return fetchAsMember(next, { ...hop, request: { ...hop.request, isFreshNeeded: true } }, account, true);
  }

  return (next) => async (hop) => {
    if (hop.robots || hop.request.isStep) return next(hop);
    if (isThirdParty(hop)) return (await account.ready()) ?? next(hop);
    hop = { ...hop, request: stoppingAtForm(hop.request, new URL(options.login!), pages) };
    // A page that is being rendered must not wait behind those that are yet to be fetched.
    if (hop.request.forPage) return fetchAsMember(next, hop, account);
    const { host } = hop.url;
    const gate = gates.getOrInsertComputed(host, () => new Gate(perHost + 1, () => gates.delete(host)));
    await gate.enter();
    // A refused page keeps its place, so that it is the first to be asked for in the new session.
    return fetchAsMember(next, hop, account).finally(() => gate.leave());
  };
}

/** A redirect to our login page says enough, and a visit there may end the session. */
function stoppingAtForm(request: WebRequest, login: URL, pages: LoginPages): WebRequest {
  const checkRedirect = (target: URL): Failure | undefined =>
    target.origin === login.origin &&
    target.pathname === login.pathname &&
    pages.leadsToLogin(request, target.href)
      ? failure('login_required', 'it redirects to the login page')
      : request.checkRedirect?.(target);
  return { ...request, checkRedirect };
}

const placeOf = ({ origin, pathname }: URL): string => origin + pathname;

const isExempt = (hop: Hop): boolean =>
  Boolean(hop.robots ?? hop.request.isStep ?? hop.request.api) || isThirdParty(hop);

/** Some sites show a visitor whose session is over no form, only a status. */
const isTurnedAway = ({ error }: Outcome): boolean =>
  error?.code === 'unauthorized' || error?.code === 'forbidden';

type Seen = Outcome & { isWall?: boolean };

async function visit(next: Fetcher, hop: Hop, pages: LoginPages, { cache }: DoorOptions): Promise<Seen> {
  const startedAt = cache === 'use' ? new Date().toISOString() : '';
  const outcome = await next(hop);
  const { response, error, url } = outcome;
  // The form is often where robots.txt or the crawl's scope lets us not follow.
  const isBarred = /^(?:robots_disallowed|out_of_scope|login_required)$/.test(error?.code ?? '');
  const target = isBarred && (response ? String(response.headers.location) : url);
  const isWall = target
    ? pages.leadsToLogin(hop.request, target)
    : response !== undefined && (!error || isTurnedAway(outcome)) && pages.isWall(hop.request, response);
  if (!isWall) return outcome;
  const mayBeStored = startedAt !== '' && (isBarred || response!.fetchedAt < startedAt);
  if (!mayBeStored || hop.request.isFreshNeeded || hop.once) return { ...outcome, isWall };
  return visit(next, { ...hop, request: { ...hop.request, isFreshNeeded: true } }, pages, { cache });
}

function walled({ response, url, isTemporary }: Outcome, advice: string): Outcome & { error: Failure } {
  const error = failure('login_required', `the site asks for a login; ${advice}`);
  return { response, url: url ?? response?.url, isTemporary, error };
}

/** Lets few requests of a host wait for their turn. When a session lapses, each of them is sent for nothing. */
class Gate {
  private inside = 0;
  private readonly waiting = new Queue<() => void>();

  constructor(
    private readonly size: number,
    private readonly onEmpty: () => void,
  ) {}

  enter(): Promise<void> | undefined {
    if (this.inside >= this.size) return new Promise((resolve) => this.waiting.push(resolve));
    this.inside++;
    return undefined;
  }

  leave(): void {
    if (this.waiting.length > 0) this.waiting.shift()!();
    else if (--this.inside === 0) this.onEmpty();
  }
}
