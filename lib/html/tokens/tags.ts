/** What the scan needs to know about each element, found from a name's place in the page without copying it. */

export interface Tag {
  name: string;
  /** A hash of the name. */
  key: number;
  /** Starts and ends a line. */
  isBlock: boolean;
  /** Set apart from its neighbours by a space. */
  isSpaced: boolean;
  isVoid: boolean;
  /** A browser does not show its content. */
  isUnrendered: boolean;
  /** Its end tag may be left out: the next element of its kind closes it. */
  endsAtSibling: boolean;
  keepsSpaces: boolean;
  /** Its content is SVG or MathML. */
  isForeign: boolean;
  /** It can lead to another page, or say something about this one. */
  isCollected: boolean;
  /** It may be notation or code, whose text is not read as it stands. */
  isRespelled: boolean;
  /** What looks like a tag in it is text. */
  holdsRawText: boolean;
  isCell: boolean;
  /** From 1 to 6 for a heading, and otherwise 0. */
  headingLevel: number;
}

const namesOf = (list: string): Set<string> => new Set(list.split(/\s+/));

export const BLOCK_ELEMENTS =
  namesOf(`address article aside blockquote br caption center dd details dialog dir div dl
  dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol
  optgroup option p plaintext pre search section summary table tr ul xmp`);
export const VOID_ELEMENTS = namesOf(
  'area base br col embed frame hr img input keygen link meta param source track wbr',
);
export const UNRENDERED_ELEMENTS =
  namesOf(`annotation annotation-xml audio canvas datalist desc iframe metadata noembed
  noframes noscript rp rt script style template title video`);
const SPACED = namesOf('button img input select td text textarea th');
const ENDS_AT_SIBLING = namesOf('dd dt li option p rp rt td th tr');
const KEEPS_SPACES = namesOf('listing plaintext pre textarea xmp');
const FOREIGN = namesOf('math svg');
const COLLECTED = namesOf('a area base frame h1 h2 h3 html iframe img link meta time');
const RAW_TEXT = namesOf('iframe noembed noframes plaintext script style textarea title xmp');
const RESPELLED = namesOf('img math pre script sub sup');

function describe(name: string, key: number): Tag {
  return {
    // V8 keeps one copy of each property key, so comparing such a name with a literal reads no characters.
    name: Object.keys({ [name]: true })[0]!,
    key,
    isBlock: BLOCK_ELEMENTS.has(name),
    isSpaced: SPACED.has(name),
    isVoid: VOID_ELEMENTS.has(name),
    isUnrendered: UNRENDERED_ELEMENTS.has(name),
    endsAtSibling: ENDS_AT_SIBLING.has(name),
    keepsSpaces: KEEPS_SPACES.has(name),
    isForeign: FOREIGN.has(name),
    isCollected: COLLECTED.has(name),
    isRespelled: RESPELLED.has(name),
    holdsRawText: RAW_TEXT.has(name),
    isCell: name === 'td' || name === 'th',
    headingLevel: /^h[1-6]$/.test(name) ? Number(name[1]) : 0,
  };
}

/** Stands for a text. */
export const NO_TAG = describe('', 0);

/** By their keys. A name whose key leads to the same place replaces the entry. */
const recentTags: Tag[] = new Array<Tag>(4096).fill(NO_TAG);
const placeOf = (key: number): number => Math.imul(key, 0x9e3779b1) >>> 20;
export const nextKey = (key: number, code: number): number =>
  (Math.imul(key, 131) + (code | 0x20)) & 0x3fffffff;

/** Whether the text between two offsets is `name`, in any case. */
export function isNameAt(html: string, start: number, end: number, name: string): boolean {
  if (end - start !== name.length) return false;
  for (let at = start; at < end; at++) {
    const code = html.charCodeAt(at);
    if ((code >= 0x41 && code <= 0x5a ? code | 0x20 : code) !== name.charCodeAt(at - start)) return false;
  }
  return true;
}

export function tagAt(html: string, start: number, end: number): Tag {
  let key = 0;
  for (let at = start; at < end; at++) key = nextKey(key, html.charCodeAt(at));
  const recent = recentTags[placeOf(key)]!;
  if (isNameAt(html, start, end, recent.name)) return recent;
  // A slice would keep its whole page in memory.
  const name = Buffer.from(html.slice(start, end).toLowerCase()).toString();
  return (recentTags[placeOf(key)] = describe(name, /^[a-z0-9:-]+$/.test(name) ? key : 0));
}

/** Longer names may share a key. */
const MAX_KEYED_LENGTH = 4;

/** A short name of letters, digits, colons and hyphens is known by its key alone, if it was met lately. */
export function knownTag(key: number, length: number): Tag | undefined {
  const recent = recentTags[placeOf(key)]!;
  return recent.key === key && recent.name.length === length && length <= MAX_KEYED_LENGTH
    ? recent
    : undefined;
}

/** No known name is this long. An ancestor's name is looked up for each element in it, so the rest is not read. */
const MAX_NAME_LENGTH = 100;

export const tagNamed = (name: string): Tag => tagAt(name, 0, Math.min(name.length, MAX_NAME_LENGTH));

const HIDING_STYLE = /(?:^|[\s;])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;
const DRAWN_FORMULA = /katex-html|^mjx-math|^math$/;
/** The cell with the line numbers of the code beside it. */
const GUTTER = /(?:^| )(?:gutter|linenos|blob-num)(?: |$)/;

/** Whether an element's attributes hide it. A hidden body does not count: scripts reveal it when they have loaded. */
export function isHidden({ name }: Tag, element: { attribute(name: string): string | undefined }): boolean {
  const style = element.attribute('style');
  const hides =
    element.attribute('hidden') !== undefined || (style !== undefined && HIDING_STYLE.test(style));
  if (name === 'td') return hides || GUTTER.test(element.attribute('class') ?? '');
  if (name !== 'span' && name !== 'div') return hides && name !== 'body' && name !== 'html';
  // A formula is often there twice: as MathML, hidden from the eye, and as a drawing. The MathML is the one to read.
  if (hides) return !element.attribute('class')?.includes('mathml');
  return element.attribute('aria-hidden') === 'true' && DRAWN_FORMULA.test(element.attribute('class') ?? '');
}
