import { closest, distance } from 'fastest-levenshtein';
import { quote, UsageError } from './errors.ts';

/** The error for a mistyped option, command or service, with the nearest right one. */
export function unknownName(kind: string, typed: string, known: readonly string[]): UsageError {
  const nearest = known.find((name) => typed.length > 3 && name.startsWith(typed)) ?? closest(typed, known);
  const isNear = nearest.startsWith(typed) || distance(typed, nearest) <= Math.ceil(typed.length / 2);
  return new UsageError(`unknown ${kind} ${quote(typed)}${isNear ? `; did you mean ${nearest}?` : ''}`);
}
