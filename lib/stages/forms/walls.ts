/**
 * Tells a login form that stands in the place of a page. Every response is asked, on the main thread, so this reads
 * the markup as text, in one pass, and only if a quick search finds cause.
 */
import { unescape } from 'node:querystring';
import type { WebRequest, WebResponse } from '../../http/types.ts';
import { decodeBody } from '../../page/charset.ts';
import { LOG_IN } from '../../url/action-words.ts';

/** No login page is longer. */
const MAX_BYTES = 1_000_000;
/** Letters of running text, outside forms, links and the frame of the site, from which a page has content of its own. */
const OWN_TEXT = 400;
const LITTLE_TEXT = 40;
const MAX_TITLE_WORDS = 6;

const MARKUP =
  /<!--[^]*?(?:-->|$)|<(script|style|template|textarea|svg)\b[^]*?(?:<\/\1|$)[^>]*>?|<(\/?)([a-z][a-z\d]*)([^>]*)>?|([^<]+)/gi;
const PASSWORD = /\stype\s*=\s*["']?password/i;
const WORD_ENDS = ['word', 'WORD'].map((end) => Buffer.from(end));
/** Discourse has an unseen login form on every page, for password managers. */
const HIDDEN = /display:\s*none|\shidden\b/i;
const FRAME = /^(?:nav|aside|header|footer|dialog)$/;
const FRAME_NAME =
  /\s(?:id|class|role)\s*=\s*["']?[^"'=]{0,200}?(?<![a-z]-|[a-z])(?:sidebar|widget|navbar|dropdown|modal|popup|footer)/i;
const DEMAND =
  /^(?:(?:log ?-?in|sign ?-?in|authentication|authori[sz]ation) (?:is )?required|please (?:log|sign) ?-?in|(?:your )?session (?:has )?(?:expired|timed out)|you (?:must|need to|have to) (?:be )?(?:log|sign)(?:ged|ed)? ?-?in)\b/i;
/** Pages that have a password field in their own right. */
const ACCOUNT_PAGE =
  /regist|sign[-_ ]?up|create.?account|password|passwort|(?<![a-z])(?:auth|sso|cas|join)(?![a-z])/i;
const LOG_OUT =
  /<(?:a|form|button)\s[^<>]{0,1000}?(?:log|sign)[-_]?(?:out|off)|>\s*(?:(?:log|sign)[- ]?(?:out|off)|abmelden|ausloggen|d.{1,8}connexion|cerrar sesi.{1,8}n)\s*</i;

export interface Outline {
  /** The title, then the first main heading. */
  titles: string[];
  ownText: string;
  passwords: number;
  /** Those that are not in a sidebar, a header or the like. */
  centralPasswords: number;
}

export function htmlOf({ body, headers }: WebResponse): string {
  const type = String(headers['content-type'] ?? 'text/html');
  return /html/i.test(type) && body.length <= MAX_BYTES ? decodeBody(body, type, true).text : '';
}

export function outlineOf(html: string): Outline {
  const outline: Outline = { titles: ['', ''], ownText: '', passwords: 0, centralPasswords: 0 };
  let frame: { name: string; depth: number } | undefined;
  let inside = '';
  let [isInForm, isFormHidden, formText] = [false, false, ''];
  for (const { 2: slash, 3: tag, 4: attributes = '', 5: text } of html.matchAll(MARKUP)) {
    const name = tag?.toLowerCase();
    if (text !== undefined) {
      if (inside === 'title' || (inside === 'h1' && !frame))
        outline.titles[inside === 'title' ? 0 : 1] += text;
      else if (frame || inside !== '' || text.trim() === '') continue;
      else if (isInForm) formText += ` ${text.trim()}`;
      else outline.ownText += ` ${text.trim()}`;
    } else if (name === 'input' && PASSWORD.test(attributes)) {
      outline.passwords++;
      if (!frame && !isFormHidden) outline.centralPasswords++;
    } else if (name === 'form') [isInForm, isFormHidden] = [!slash, HIDDEN.test(attributes)];
    else if (frame && name === frame.name) frame = (frame.depth += slash ? -1 : 1) > 0 ? frame : undefined;
    else if (
      !frame &&
      !slash &&
      (FRAME.test(name!) || (/^(?:div|section|td|ul)$/.test(name!) && FRAME_NAME.test(attributes)))
    )
      frame = { name: name!, depth: 1 };
    else if (slash ? name === inside : inside === '' && /^(?:title|h1|a|label|button|select)$/.test(name!))
      inside = slash ? '' : name!;
  }
  // In ASP.NET, one form holds the whole page.
  if (formText.length > OWN_TEXT) outline.ownText += formText;
  return outline;
}

function addressOf(url: string): string {
  const { hostname = '', pathname = '', search = '' } = URL.parse(url, 'http://x/') ?? {};
  // The way back, as in `?next=/login`, and an article such as `/how-to-log-in-safely` say nothing.
  const parts = [
    hostname.split('.', 1)[0]!,
    ...pathname.split('/'),
    ...search.split('&').filter((part) => !/%2f|\/|return|redirect|next/i.test(part)),
  ];
  return parts
    .map((part) => unescape(part))
    .filter((part) => part.split(/[-_ ]/).length <= 3)
    .join(' ');
}

/** Whether its address, or the link that led to it, says that it is a page for logging in or signing up. */
function isAskedFor({ url, anchor = '' }: WebRequest): boolean {
  const said = `${addressOf(url)} ${anchor.split(' ').length <= MAX_TITLE_WORDS ? anchor : ''}`;
  return LOG_IN.test(said) || ACCOUNT_PAGE.test(said);
}

export function leadsToLogin(request: WebRequest, target: string): boolean {
  return LOG_IN.test(addressOf(target)) && !isAskedFor(request);
}

export function showsLogout(response: WebResponse): boolean {
  return LOG_OUT.test(htmlOf(response));
}

/** A search is as fast as its first letter is rare, so this finds the end of "password" and reads only what precedes it. */
function hasPasswordField(body: Buffer): boolean {
  for (const end of WORD_ENDS) {
    for (let at = body.indexOf(end); at >= 0; at = body.indexOf(end, at + end.length)) {
      const followsS = (body[at - 1]! | 0x20) === 0x73;
      if (followsS && PASSWORD.test(body.toString('latin1', Math.max(0, at - 60), at + end.length)))
        return true;
    }
  }
  return false;
}

/** What a page without a form must have in its first bytes to be looked at. */
const HINT =
  /<title[^<>]*>[^<]{0,80}?(?:log ?-?in|sign ?-?in|authenticat|session)|"Badtitle"|Special_Badtitle/i;
const HINT_BYTES = 3000;

export function isWall(request: WebRequest, response: WebResponse): boolean {
  const { body, url, status } = response;
  if (body.length > MAX_BYTES) return false;
  const isLedToLogin =
    url !== request.url && leadsToLogin(request, url) && addressOf(url) !== addressOf(request.url);
  if (!isLedToLogin && !hasPasswordField(body) && !HINT.test(body.toString('latin1', 0, HINT_BYTES)))
    return false;
  const html = htmlOf(response);
  if (html === '' || isAskedFor(request)) return false;
  // MediaWiki gives its refusal no form, in any language, but a link to one that names the way back.
  if (/"wgCanonicalSpecialPageName":"Badtitle"/.test(html))
    return /[?;]returnto=/.test(html) && !LOG_OUT.test(html);

  const { titles, ownText, passwords, centralPasswords } = outlineOf(html);
  const isShort = ownText.length < OWN_TEXT;
  const headings = titles.flatMap((title) => title.split(/\s[-–—|‹›:·]\s|&\w+;/)).map((part) => part.trim());
  if (isLedToLogin) return passwords > 0 || isShort;
  if (passwords === 0)
    return (
      isShort &&
      headings.some((heading) => DEMAND.test(heading)) &&
      /<a\s[^<>]{0,500}?(?:log|sign)[-_]?in/i.test(html)
    );
  if (centralPasswords !== 1 || LOG_OUT.test(html)) return false;
  if (status >= 400) return true;
  const isTitled = headings.some(
    (heading) =>
      heading.split(' ').length <= MAX_TITLE_WORDS && (LOG_IN.test(heading) || DEMAND.test(heading)),
  );
  if (isTitled) return ownText.length < 3 * OWN_TEXT;
  // A heading of its own, or many links, make it a page with a login box.
  const isBare = ownText.length < LITTLE_TEXT && titles[1] === '' && html.split(/<a\s/i).length < 10;
  return isBare || (isShort && ownText.split(/(?<=[.!:])\s|^\s/).some((sentence) => DEMAND.test(sentence)));
}
