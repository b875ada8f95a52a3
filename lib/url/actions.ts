/** What an address alone tells of whether a link to it acts, or shows another view of a page. */
import {
  kindOfName,
  LOG_IN,
  SPECIAL_INDEXES,
  SPECIAL_NAMESPACES,
  squeezed,
  type WordKind,
} from './action-words.ts';

export type ActionShape = {
  /** The part of the address that tells, as it is written there. */
  mark: string;
} & (
  | { is: 'action' }
  /** Another view, if the link is on the very page that it shows. */
  | { is: 'view' }
  /** A segment of the path, which may as well be the name of an article. `rest` is the path without it. */
  | { is: 'word'; kind: WordKind; rest: string[]; hasId: boolean }
);

/** Parameters whose value says what to do. */
const COMMAND = /^(?:\w*action|do|act|op|operation|cmd|command|task|func|mode)$/;
/** Parameters whose value says what to show, which may be a page of its own. */
const DISPLAY = /^(?:view|display|layout|tmpl|template|format|output|mode|route|controller|a)$/;
const VIEW_VALUE =
  /^(?:print\w*|pdf|raw|txt|json|xml|csv|amp|grid|list|threaded|hybrid|linear|flat|component)$/i;
const ACCOUNT_COMMAND = /^(?:register|signup|createaccount|(?:lost|forgot|reset|resend)(?:password|pwd?))$/;
/** Names and values, as `name=value` with the name squeezed. */
const ACTING_PARAMETER = new RegExp(
  `^(?:${[
    '(?:replyto(?:com|comment)?|oldid|addto(?:cart|basket|wishlist|compare)|removeitem|likecomment|showcomment)=.+',
    // Only a link that acts needs a token against forgery.
    '(?:wpnonce|csrf(?:key|t|token)?|sesskey|sectok|formkey|authenticitytoken)=.+',
    '(?:logout|logoff|signout|printable|print|redlink|edit|delete|remove|reply)=(?:|1|y|yes|true|print|pdf)',
    '(?:delete|remove|edit|reply|upvote|downvote|like|unlike)=\\d+',
    'diff=(?:\\d+|prev|next|cur)',
    'vote=(?:up|down|-1)',
    'share=(?:email|facebook|twitter|x|linkedin|reddit|pinterest|tumblr|pocket|telegram|mastodon|bluesky|.*whatsapp|google.*)',
    'feed=comments.*',
  ].join('|')})$`,
  'i',
);
const VIEW_PARAMETER =
  /^(?:\w*sort(?:by|order|dir|direction|field|key|type)?|\w*orderby|orderway|productlist(?:order|dir|mode)|rev|revision|quote|vote|share|export|feed)$/;
/** `order=Lepidoptera` and `dir=photos` choose the content. */
const ORDER_PARAMETER =
  /^(?:(?:order|dir|direction|o)=(?:\w+[._-])?(?:a|d|asc|desc|ascending|descending|name|title|date|price|newest|oldest|latest|popular)|c=[nmsd](?:;o=[ad])?)$/i;
const RETURN_PARAMETER =
  /return|(?<!no)redirect|^(?:next|destination|continue|back|backurl|camefrom|goto|dest|redir)$/;
const INCIDENTAL_PARAMETER = /^(?:lang|language|locale|hl|l|sid|s|phpsessid|utm\w+)$/;
const SHARING_PATH = /\/(?:shar(?:e|er|ing)[\w-]*(?:\.php)?|intent\/\w+|submit|send|create\/\w+)(?:\/|$)/i;
/** As in `/posts/12068/edit` and `/cart/add/7`. A shorter number may be that of a version or a chapter. */
const ACTING_PATH =
  /(?<=\/(?!(?:19|20)\d\d\/)\d{4,}\/)(?:edit|delete|revisions|reply)\/?$|(?<=\.html?\/)print\/?$|(?<=\/(?:cart|basket|wishlist)\/)(?:add|remove)(?=\/.*\d)/;
const SCRIPT = /\.(?:php\d?|aspx?|jsp|cfm|cgi|pl|do|action)$/i;
/** What lies in these folders is named for its subject, which may well be deleting or logging out. */
const FOLDER_OF_WRITINGS =
  /\/(?:docs?|documentation|reference|ref|api|apis|manual|man|guides?|tutorials?|learn|help|faq|kb|commands?|cli|functions?|methods?|glossary|dictionary|define|definition|words?|tags?|tagged|topics|category|categories|blob|tree|(?:19|20)\d\d(?:\/\d\d){0,2})\/|\/(?:wiki|blog|news|articles?)\/[^/]*\/?$/i;

/** Whether the address looks like that of an article, whatever its words. */
export function namesWriting({ pathname, search }: URL): boolean {
  return search === '' && FOLDER_OF_WRITINGS.test(pathname);
}

export function actionShapeOf(url: URL): ActionShape | undefined {
  const ofQuery = url.search === '' ? undefined : shapeOfQuery(url);
  return ofQuery?.is === 'action' ? ofQuery : (shapeOfPath(url) ?? ofQuery);
}

interface Parameter {
  mark: string;
  /** Squeezed. */
  name: string;
  value: string;
}

export function parametersOf({ search }: URL): Parameter[] {
  return (search.match(/[^?&;]+/g) ?? []).map((mark) => {
    const [name, value] = [...new URLSearchParams(mark)][0]!;
    return { mark, name: squeezed(name), value };
  });
}

/** Whether a parameter changes only how a page is shown. */
export function isViewParameter({ name, value }: Parameter): boolean {
  return (
    VIEW_PARAMETER.test(name) ||
    ORDER_PARAMETER.test(`${name}=${value}`) ||
    (DISPLAY.test(name) && VIEW_VALUE.test(value))
  );
}

function shapeOfQuery(url: URL): ActionShape | undefined {
  const { pathname } = url;
  const parameters = parametersOf(url).filter(({ name }) => !INCIDENTAL_PARAMETER.test(name));
  // `index.php?action=history` alone may be the history of a club.
  const hasSubject = parameters.length > 1 || !(pathname === '/' || SCRIPT.test(pathname));
  const acts = ({ mark, name, value }: Parameter): boolean => {
    if (ACTING_PARAMETER.test(`${name}=${value}`)) return true;
    if (name === 'title') return isSpecialPage(value);
    if (RETURN_PARAMETER.test(name)) return isForAccounts(pathname, url.search.replace(mark, ''));
    if (/^https?:/.test(value)) return SHARING_PATH.test(pathname);
    const isCommand = COMMAND.test(name);
    if (!isCommand && !DISPLAY.test(name)) return false;
    // As in `task=user.logout`, `route=checkout/cart/add` and `do=export_pdf`.
    const words = value.split(/[./_-]/);
    const kind = kindOfName(value) ?? kindOfName(words.at(-1)!) ?? (isCommand && kindOfName(words[0]!));
    if (kind === 'noun') return hasSubject && (isCommand || /^print$/i.test(value));
    return Boolean(kind) || (isCommand && ACCOUNT_COMMAND.test(squeezed(value)));
  };
  const action = parameters.find(acts);
  if (action) return { is: 'action', mark: action.mark };
  const view = parameters.find(isViewParameter);
  return view && { is: 'view', mark: view.mark };
}

/** A login link that carries the way back is another URL on every page. */
function isForAccounts(path: string, query: string): boolean {
  // An article may be about logging in.
  const address =
    path
      .split('/')
      .filter((name) => name.split('-').length <= 3)
      .join('/') + query;
  return LOG_IN.test(address) || /regist(?:er|ration)\b|sign[-_]?up\b/i.test(address);
}

function isSpecialPage(title: string): boolean {
  const [, namespace, name] = /^([^:/]+):([^/_ ][^/]*)/.exec(title) ?? [];
  return (
    name !== undefined && SPECIAL_NAMESPACES.has(squeezed(namespace!)) && !SPECIAL_INDEXES.has(squeezed(name))
  );
}

export const segmentsOf = ({ pathname }: URL): string[] => pathname.split('/').filter(Boolean);

/** Sections have names of a word or two, and articles longer ones. */
export const isArticleName = (segment = ''): boolean => segment.split('-').length > 2;

function shapeOfPath(url: URL): ActionShape | undefined {
  const { pathname, search } = url;
  const segments = segmentsOf(url);
  const last = segments.at(-1) ?? '';
  const isAfterName = isArticleName(segments.at(-2));
  if (/\/comments\/(?:feed|default)\/?$/.test(pathname) || (isAfterName && /^(?:feed|trackback)$/.test(last)))
    return { is: 'action', mark: last };
  const [verb] = ACTING_PATH.exec(pathname) ?? [];
  if (verb) return { is: 'action', mark: verb };
  for (let at = segments.length - 1; at >= 0; at--) {
    const mark = segments[at]!;
    const name = mark.includes('%') ? process.getBuiltinModule('node:querystring').unescape(mark) : mark;
    if (name.includes(':') && isSpecialPage(name)) return { is: 'action', mark };
    const kind = name.length < 30 && kindOfName(name.replace(SCRIPT, ''));
    if (!kind) continue;
    // In a folder of writings only a segment after the article's own name can be an action.
    if (!(isAfterName && mark === last) && namesWriting(url)) return undefined;
    if (kind === 'logout' && at === segments.length - 1) return { is: 'action', mark };
    const hasId =
      [segments[at - 1], ...segments.slice(at + 1)].some((near) => /^\d+$/.test(near ?? '')) ||
      (at === segments.length - 1 && /=\d+(?:&|$)/.test(search.replace(/\bpage=\d+/, '')));
    return { is: 'word', mark, kind, rest: segments.toSpliced(at, 1), hasId };
  }
  return undefined;
}
