import { discard } from './buffers.ts';

type Numbers = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float64Array;

/** The array itself if it has this length, or else a copy with room to spare. */
export function withRoom<List extends Numbers>(list: List, length: number): List {
  if (length <= list.length) return list;
  const larger = new (list.constructor as new (length: number) => List)(Math.max(length, 2 * list.length));
  larger.set(list);
  return larger;
}

/** The same for an array that may be very large: the old one is freed at once, and is then empty. */
export function grown<List extends Numbers>(list: List, length: number): List {
  const larger = withRoom(list, length);
  if (larger !== list) free(list);
  return larger;
}

/** Gives back the memory of large arrays at once. They, and any other view of their buffers, are then empty. */
export function free(...lists: Numbers[]): void {
  discard(lists.map(({ buffer }) => new Uint8Array(buffer)));
}
