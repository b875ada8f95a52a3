/** The door of a call. */
import { openDoor } from '../http/session.ts';
import type { DoorOptions } from '../http/options.ts';
import type { Door } from '../http/types.ts';
import type { Call, CallOptions } from './calls.ts';

export interface FetcherOptions extends DoorOptions, CallOptions {}

/** What `work` gives, with a door that is open for as long as that is read. */
export async function* throughDoor<Item>(
  options: FetcherOptions,
  { signal, warn }: Call,
  work: (door: Door) => AsyncIterable<Item>,
  defaults: DoorOptions = {},
): AsyncGenerator<Item> {
  const door = await openDoor({ ...defaults, ...options, signal, onWarning: warn });
  try {
    yield* work(door);
  } finally {
    await door.close();
  }
}
