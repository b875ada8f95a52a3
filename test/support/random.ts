import { createHash } from 'node:crypto';

/** A repeatable source of choices for property tests. */
export function seeded(seed: number | string) {
  let block = createHash('sha512').update(String(seed)).digest();
  let offset = 0;
  const fraction = () => {
    if (offset === block.length) [block, offset] = [createHash('sha512').update(block).digest(), 0];
    offset += 4;
    return block.readUInt32LE(offset - 4) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(fraction() * limit);
  const pick = <Item>(items: readonly Item[]) => items[below(items.length)]!;
  const text = (pieces: readonly string[], maxPieces: number) =>
    Array.from({ length: below(maxPieces + 1) }, () => pick(pieces)).join('');
  return { fraction, below, pick, text };
}
