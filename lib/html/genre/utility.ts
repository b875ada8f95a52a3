/** Pages that are a tool or a message: login, search, edit, history, and errors served with status 200. */
import { headingLevel, type Box } from '../blocks/box.ts';
import { BOILERPLATE } from '../main/hints.ts';
import {
  ACCOUNT_WORD,
  isErrorMessage,
  MISSING_PHRASE,
  SEARCH_WORD,
  SINGLE_TEMPLATE,
  TOOL_NAME,
  TOOL_PATH,
  TOOL_TEMPLATE,
} from './names.ts';
import { total, type Outline } from './outline.ts';

/** A form or an error comes with a few sentences at most. A page about them has more. */
const MAX_MESSAGE_PROSE = 400;
const MAX_LABEL_PROSE = 80;
const MIN_SOURCE_LENGTH = 40;

const TOOL_QUERY =
  /[?&;](?:(?:action|do|act|a|op|mode|cmd)=(?:edit|history|hist|revisions|diff|info|login|logout|register|lostpassword|resendpwd|search|backlinks?|recent|reply|quote|upload|media|delete|purge)(?:[&;]|$)|diff=)/;
const EDIT_PATH = /.\/_?edit\/?$/;
const HISTORY_PATH = /.\/_?(?:history|revisions|diff)\/?$/;
const SEARCH_PARAMETER = /^(?:s|q|query|search\w*|keywords?|keys|terms?|suche|recherche)$/i;
const TITLE_SEPARATOR = / [-–—|·•»«‹›:/]+ /;

export function isUtility(page: Outline): boolean {
  const { tree, scan, address, headline, own } = page;
  const prose = total(own, 'prose');
  const [title = ''] = scan.title.slice(0, 300).split(TITLE_SEPARATOR);
  const heading = headline ?? own.find(({ box, linked }) => headingLevel(box.tag) > 0 && linked === 0);
  const names = [title, heading?.text.slice(0, 300) ?? ''];
  /** A post may well be named "Search" or "404". */
  const isPost =
    SINGLE_TEMPLATE.test(tree.bodyNames) ||
    (page.entryCount === 0 &&
      ['article:published_time', 'time:', 'time:datepublished'].some((name) => scan.meta.has(name)));
  const isUnlisted = /noindex/i.test(scan.robots);

  if (TOOL_QUERY.test(address.query) && !SINGLE_TEMPLATE.test(tree.bodyNames)) return true;
  if (isSearchResult(page, names) || isEditor(page)) return true;
  if (
    isUnlisted &&
    (TOOL_TEMPLATE.test(tree.bodyNames) || /[?&](?:oldid|rev|reply_?to\w*)=\d/.test(address.query))
  )
    return true;
  if (isHistory(page, names, prose)) return true;
  if (prose > MAX_MESSAGE_PROSE) return false;

  const passwords = tree.fields.filter(({ type }) => type === 'password').slice(0, 3);
  if (passwords.length > 0 && names.some((name) => ACCOUNT_WORD.test(name)) && !isPost) return true;
  if (passwords.some(({ box }) => isAmidContent(page, box)) && prose < MAX_MESSAGE_PROSE / 2) return true;
  if (isPost) return false;
  if (names.some(isErrorMessage) || TOOL_TEMPLATE.test(tree.bodyNames)) return true;
  const opening = page.main.filter((one) => one !== heading).slice(0, 3);
  // A wiki answers for any name, with a page that says there is none yet.
  if (isUnlisted && opening.some(({ text }) => MISSING_PHRASE.test(text.slice(0, 100)))) return true;
  if (own.length < 4 && own.some(({ text }) => /\p{L}/u.test(text) && isErrorMessage(text))) return true;
  const isNamedAsTool = names.some((name) => TOOL_NAME.test(name));
  if (TOOL_PATH.test(address.path) && isNamedAsTool && (prose < MAX_LABEL_PROSE * 2 || isUnlisted))
    return true;
  // What is left of a page that has moved.
  return prose < MAX_LABEL_PROSE && page.shown.length < 5 && scan.links.some(({ rel }) => rel === 'refresh');
}

/** Some sites give `?q=` the name of any page, so the page has to show that it took the value as a question. */
function isSearchResult({ address, tree }: Outline, names: string[]): boolean {
  const asked = address.parameters.find(([name]) => SEARCH_PARAMETER.test(name))?.[1];
  if (asked === undefined) return false;
  return (
    SEARCH_WORD.test(address.path) ||
    names.some((name) => SEARCH_WORD.test(name)) ||
    (asked !== '' && tree.fields.some(({ type, value }) => /^(?:text|search)$/.test(type) && value === asked))
  );
}

/** The page's source in a box for editing is more than all that the page says itself. */
function isEditor({ tree, own, address, scan }: Outline): boolean {
  if (!tree.fields.some(({ type }) => type === 'textarea')) return false;
  if (!EDIT_PATH.test(address.path) && !/noindex/i.test(scan.robots) && !/\bedit(?:ing)?\b/i.test(scan.title))
    return false;
  const least = Math.max(MIN_SOURCE_LENGTH, total(own, 'prose'));
  return tree.paragraphs.some(({ runs }) =>
    runs.some(({ box, text }) => box.tag.name === 'textarea' && text.length > least),
  );
}

/** The history of a club has sentences. That of a page has rows of links to its versions. */
function isHistory({ address, pointers, tree }: Outline, names: string[], prose: number): boolean {
  if (!HISTORY_PATH.test(address.path) || SINGLE_TEMPLATE.test(tree.bodyNames)) return false;
  return (
    pointers.length > 0 &&
    prose < MAX_LABEL_PROSE &&
    names.some((name) => /revision|version|changes/i.test(name))
  );
}

/** Many sites have a login form beside every page. This one is in the page's own text, or the page has none. */
function isAmidContent({ stats, own, headline }: Outline, field: Box): boolean {
  let box = field;
  while (box.isEmpty && box.depth > 0) box = box.parent;
  if (stats.isIn(box, BOILERPLATE)) return false;
  let form = box;
  while (form.tag.name !== 'form' && form.depth > 0) form = form.parent;
  const beside = own.filter((one) => one !== headline && !form.holds(one.box) && one.linked === 0);
  return form.depth > 0 && total(beside, 'size') < 20;
}
