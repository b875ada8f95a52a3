/**
 * The work that selectors may do on one page. css-select tries every chain of ancestors and siblings, and nested
 * matches repeat their text, so without a limit a small page could take hours or give gigabytes.
 */
import { FailureError } from '../../records/failures.ts';

const BASE_STEPS = 100_000_000;
const STEPS_PER_CHARACTER = 20;
let stepsLeft = 0;

export function startBudget(pageLength: number): void {
  stepsLeft = BASE_STEPS + STEPS_PER_CHARACTER * pageLength;
}

/** A step is about the time that it takes to look at a node, or to copy a character. */
export function spend(steps: number): void {
  if ((stepsLeft -= steps) < 0)
    throw new FailureError('too_complex', 'the page is too long or too deep for these selectors');
}

/** Spends a step on each character of a text that is about to be copied. */
export function counted(text: string): string {
  spend(text.length + 10);
  return text;
}
