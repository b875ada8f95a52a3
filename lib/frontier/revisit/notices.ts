/** Finds the answers of a site that are one notice in the place of its pages, though each names a path, a time or an id. */
import type { Note } from '../store.ts';
import type { Visit } from '../visit.ts';
import { isNearlySame, isWordedAlike, type Parity } from '../wording.ts';

/** A new text is compared with so many of the last. */
const MAX_KEPT = 20;
/** Texts up to this length are known well enough by how they begin. */
const SHORT_TEXT = 2000;
/** In characters: what a path or a counter may change, and what a site's sidebar may lose overnight. */
const [SMALL_CHANGE, SMALL_LOSS] = [40, 300];

interface Text extends Required<Pick<Visit, 'content' | 'wording' | 'length'>> {
  parity: Parity;
  /** It does not begin as its page did. */
  beginsAnew: boolean;
  /** How much longer it is than its page was. */
  growth: number;
  isRepeated?: boolean;
}

export class Notices {
  private readonly kept: Text[] = [];

  /** The `content` of the first answer that was the same notice, or else the visit's own. */
  contentOf(visit: Visit, before: Note): string | undefined {
    if (!visit.parity) return visit.content;
    const { content, wording, length, parity } = visit as Required<Visit>;
    const beginsAnew = !before.wording || !isWordedAlike(before.wording, wording);
    const text = { content, wording, length, parity, beginsAnew, growth: length - (before.length ?? length) };
    const first = this.kept.find((earlier) => isSameNotice(earlier, text));
    if (first) first.isRepeated = true;
    else if (this.kept.push(text) > MAX_KEPT) this.kept.shift();
    return (first ?? text).content;
  }
}

function isSameNotice(earlier: Text, text: Text): boolean {
  const beginAnew = earlier.beginsAnew && text.beginsAnew;
  const areShort = Math.max(earlier.length, text.length) <= SHORT_TEXT;
  if (beginAnew && areShort && isWordedAlike(earlier.wording, text.wording)) return true;
  // A notice within a site's menus begins as its pages did. Pages that were always alike grow in step, and keep their text.
  const haveLostTheirOwn =
    Math.abs(earlier.growth - text.growth) > SMALL_CHANGE + Math.abs(earlier.length - text.length) ||
    text.growth < -SMALL_LOSS;
  return (
    (beginAnew || haveLostTheirOwn || earlier.isRepeated === true) &&
    isNearlySame(earlier.parity, text.parity)
  );
}
