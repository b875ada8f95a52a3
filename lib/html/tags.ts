/** What the scan needs to know about each element, found from a name's place in the page without copying it. */

export interface Tag {
  name: string;
  /** Starts and ends a line. */
  isBlock: boolean;
  /** Set apart from its neighbours by a space. */
  isSpaced: boolean;
  isVoid: boolean;
  /** A browser does not show its content. */
  isUnseen: boolean;
  /** The next of its kind closes it. */
  endsAtSibling: boolean;
  keepsSpaces: boolean;
  /** Its content is SVG or MathML. */
  isForeign: boolean;
  /** It can lead to another page, or say something about this one. */
  isNoted: boolean;
}

const namesOf = (list: string): Set<string> => new Set(list.split(/\s+/));

export const BLOCK_ELEMENTS =
  namesOf(`address article aside blockquote br caption center dd details dialog dir div dl
  dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol
  optgroup option p plaintext pre search section summary table tr ul xmp`);
export const VOID_ELEMENTS = namesOf(
  'area base br col embed frame hr img input keygen link meta param source track wbr',
);
export const UNSEEN_ELEMENTS =
  namesOf(`annotation annotation-xml audio canvas datalist desc iframe metadata noembed
  noframes noscript rp rt script style template title video`);
const SPACED = namesOf('button img input select td text textarea th');
const ENDS_AT_SIBLING = namesOf('dd dt li option p rp rt td th tr');
const KEEPS_SPACES = namesOf('listing plaintext pre textarea xmp');
const FOREIGN = namesOf('math svg');
const NOTED = namesOf('a area base frame h1 html iframe img link meta script time');

function describe(name: string): Tag {
  return {
    name,
    isBlock: BLOCK_ELEMENTS.has(name),
    isSpaced: SPACED.has(name),
    isVoid: VOID_ELEMENTS.has(name),
    isUnseen: UNSEEN_ELEMENTS.has(name),
    endsAtSibling: ENDS_AT_SIBLING.has(name),
    keepsSpaces: KEEPS_SPACES.has(name),
    isForeign: FOREIGN.has(name),
    isNoted: NOTED.has(name),
  };
}

const SLOTS = 1024;
const recentTags: Tag[] = new Array<Tag>(SLOTS).fill(describe(''));

export function tagAt(html: string, start: number, end: number): Tag {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (hash * 37 + (html.charCodeAt(at) | 0x20)) % SLOTS;
  const tag = recentTags[hash]!;
  if (isNameAt(html, start, end, tag.name)) return tag;
  return (recentTags[hash] = describe(html.slice(start, end).toLowerCase()));
}

/** Whether the text between two offsets is `name`, in any case. */
export function isNameAt(html: string, start: number, end: number, name: string): boolean {
  if (end - start !== name.length) return false;
  for (let index = 0; index < name.length; index++) {
    if ((html.charCodeAt(start + index) | 0x20) !== name.charCodeAt(index)) return false;
  }
  return true;
}

export function isHidingStyle(style: string): boolean {
  return /(?:^|[\s;])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i.test(style);
}
