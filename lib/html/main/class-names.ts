/** Remembers what was found of each class name. A page has thousands, and most were seen before. */

const SLOTS = 1 << 15;
const SPACE = 0x20;

/**
 * Returns a function that gives, for a list of names, the union of the bits that `bitsOfName` gives for each.
 * A name is known by two hashes, one for its slot and one to check it, so no string is made or kept for it.
 */
export function unionOverNames(bitsOfName: (name: string) => number): (names: string) => number {
  const known = new Int32Array(2 * SLOTS);
  return (names) => {
    let bits = 0;
    for (let at = 0; at < names.length; at++) {
      const start = at;
      let slot = 0;
      let check = 1;
      for (let unit; at < names.length && (unit = names.charCodeAt(at)) > SPACE; at++) {
        slot = (slot * 37 + unit) & (SLOTS - 1);
        check = Math.imul(check ^ unit, 0x01000193);
      }
      if (at === start) continue;
      if (known[2 * slot] !== check) {
        known[2 * slot] = check;
        known[2 * slot + 1] = bitsOfName(names.slice(start, at));
      }
      bits |= known[2 * slot + 1]!;
    }
    return bits;
  };
}
