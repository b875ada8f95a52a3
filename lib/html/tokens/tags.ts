/** What the scan needs to know about each element, found from a name's place in the page without copying it. */
import type { Source } from './source.ts';

export interface Tag {
  name: string;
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
const COLLECTED = namesOf('a area base frame h1 html iframe img link meta time');

function describe(name: string): Tag {
  return {
    name,
    isBlock: BLOCK_ELEMENTS.has(name),
    isSpaced: SPACED.has(name),
    isVoid: VOID_ELEMENTS.has(name),
    isUnrendered: UNRENDERED_ELEMENTS.has(name),
    endsAtSibling: ENDS_AT_SIBLING.has(name),
    keepsSpaces: KEEPS_SPACES.has(name),
    isForeign: FOREIGN.has(name),
    isCollected: COLLECTED.has(name),
  };
}

/** By a hash of the name. A name with the same hash replaces the entry. */
const recentTags: Tag[] = new Array<Tag>(1024).fill(describe(''));
const slotAfter = (slot: number, unit: number): number => (slot * 37 + (unit | 0x20)) & 1023;

export function tagAt(source: Source, start: number, end: number): Tag {
  let slot = 0;
  for (let at = start; at < end; at++) slot = slotAfter(slot, source.units[at]!);
  const tag = recentTags[slot]!;
  return source.isNameAt(start, end, tag.name) ? tag : tagNamed(source.text.slice(start, end).toLowerCase());
}

export function tagNamed(name: string): Tag {
  let slot = 0;
  for (let at = 0; at < name.length; at++) slot = slotAfter(slot, name.charCodeAt(at));
  if (recentTags[slot]!.name !== name) recentTags[slot] = describe(name);
  return recentTags[slot]!;
}

const HIDING_STYLE = /(?:^|[\s;])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;

/** Whether an element's attributes hide it. A hidden body does not count: scripts reveal it when they have loaded. */
export function isHidden({ name }: Tag, element: { attribute(name: string): string | undefined }): boolean {
  const style = element.attribute('style');
  const hides =
    element.attribute('hidden') !== undefined || (style !== undefined && HIDING_STYLE.test(style));
  return hides && name !== 'body' && name !== 'html';
}
