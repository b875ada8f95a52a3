/**
 * Finds the answers of a site that are one notice in the place of its pages, though each may have a path, an id, a tip
 * or a menu of its own. Being alike is not enough, since pages share menus and templates: they must also have lost
 * what used to set them apart.
 */
import type { Note } from '../store.ts';
import type { Visit } from '../visit.ts';
import { countShared, distinct, phrasesInSample } from '../wording.ts';

/** A new text is compared with so many of the last. */
const MAX_KEPT = 12;
/** In phrases: what a path, a time and an id come to, and what a tip and a section's menu do. */
const [FEW, SOME] = [20, 150];
/** Fewer phrases may be shared by chance. */
const MIN_SHARED = 5;
/** In characters: what a path or a counter may change, and what a site's sidebar may lose overnight. */
const [SMALL_CHANGE, SMALL_LOSS] = [40, 300];

interface Text {
  /** That of the first answer that was the same notice. */
  content: string;
  phrases: Uint32Array;
  length: number;
  /** How much longer it is than its page was. */
  growth: number;
  /** How many phrases of the page were noted, which is none if it is new, and those of them that it still has. */
  sampled: number;
  kept: number[];
  /** Lists of the latest posts are replaced by the same new ones on any busy site. */
  isStillListing: boolean;
  isRepeated?: boolean;
}

export class Notices {
  private readonly recent: Text[] = [];

  /** The `content` of the first answer that was the same notice, or else the visit's own. */
  contentOf(visit: Visit, before: Note): string | undefined {
    if (!visit.phrases) return visit.content;
    const { content, length } = visit as Required<Visit>;
    const [phrases, sample] = [distinct(visit.phrases), phrasesInSample(before.sample ?? '')];
    const text: Text = {
      content,
      phrases,
      length,
      growth: length - (before.length ?? length),
      sampled: sample.length,
      kept: sample.filter((phrase) => phrases.includes(phrase)),
      isStillListing: visit.kind === 'listing' && before.kind === 'listing',
    };
    const twin = this.recent.find((earlier) => isSameNotice(earlier, text));
    if (twin) [text.content, text.isRepeated, twin.isRepeated] = [twin.content, true, true];
    if (this.recent.push(text) > MAX_KEPT) this.recent.shift();
    return text.content;
  }
}

function isSameNotice(earlier: Text, text: Text): boolean {
  const shared = countShared(earlier.phrases, text.phrases);
  const odd = Math.max(earlier.phrases.length, text.phrases.length) - shared;
  const isMostlyShared = shared > 0 && shared >= odd;
  if (!isMostlyShared && (odd > SOME || shared < Math.max(MIN_SHARED, odd / 4))) return false;
  const areNew = earlier.sampled + text.sampled === 0;
  // What is done to a site's menus or template makes all its pages grow in step.
  const drift = Math.abs(earlier.growth - text.growth);
  if (odd <= Math.min(FEW, shared / 10)) {
    // Within long menus, what a page had of its own may have escaped the sample.
    const haveLostTheirOwn =
      drift > SMALL_CHANGE + Math.abs(earlier.length - text.length) || text.growth < -SMALL_LOSS;
    if (haveLostTheirOwn || areNew || earlier.isRepeated) return true;
  }
  if (areNew) return isMostlyShared && odd <= SOME;
  if (earlier.isStillListing && text.isStillListing) return false;
  // Tables of readings move on to the same new times. A notice would hardly be as long as each page that it replaces.
  if (hasKeptLength(earlier) && hasKeptLength(text)) return false;
  const areInStep = drift <= SMALL_CHANGE;
  return hasGivenWay(earlier, text, shared, areInStep) && hasGivenWay(text, earlier, shared, areInStep);
}

const hasKeptLength = ({ sampled, growth, length }: Text): boolean =>
  sampled > 0 && Math.abs(growth) <= length / 20;

/** Whether a page has lost its own text, and got in its place the `shared` phrases that `other` has too. */
function hasGivenWay(text: Text, other: Text, shared: number, areInStep: boolean): boolean {
  const { phrases, length, growth, sampled, kept } = text;
  if (sampled === 0) return true;
  const common = kept.filter((phrase) => other.phrases.includes(phrase)).length;
  const [lost, own] = [sampled - kept.length, kept.length - common];
  // A notice may keep a page's breadcrumbs. More is allowed for that once it has been met twice.
  if (lost === 0 || lost < own * (text.isRepeated || other.isRepeated ? 1 : 2)) return false;
  if (areInStep && (own > 0 || (growth > -SMALL_LOSS && common > lost))) return false;
  if (common === 0) return true;
  const sharedLength = (length * shared) / phrases.length;
  // A header and a footer may each be longer by a step than the sample shows.
  const sharedBefore = ((length - growth) * (common + 2)) / sampled;
  return sharedLength >= 2 * sharedBefore || -growth >= length - sharedLength;
}
