/** A multinomial logistic regression over a page's signals. `make genre-model` learns its weights. */
import type { Signals } from './signals.ts';

export const CLASSES = ['article', 'thread', 'product', 'listing'] as const;
export type Class = (typeof CLASSES)[number];

/** For each signal, and for `bias`, a weight for each class. */
export type Weights = Record<string, number[]>;

/** To lose an article is worse than to keep a listing, so a listing has to be more than the likeliest. */
const MIN_LISTING_CHANCE = 0.7;

function chancesOf(signals: Signals, weights: Weights): number[] {
  const scores = [...weights.bias!];
  for (const name in signals) {
    const signal = signals[name]!;
    if (signal !== 0) weights[name]?.forEach((weight, at) => (scores[at]! += weight * signal));
  }
  const odds = scores.map(Math.exp);
  const sum = odds.reduce((all, each) => all + each);
  return odds.map((each) => each / sum);
}

export function likeliest(signals: Signals, weights: Weights, possible: Class[]): Class {
  const chances = chancesOf(signals, weights);
  const chanceOf = (name: Class): number => chances[CLASSES.indexOf(name)]!;
  return possible
    .filter((name) => name !== 'listing' || chanceOf(name) > MIN_LISTING_CHANCE)
    .reduce((best, name) => (chanceOf(name) > chanceOf(best) ? name : best));
}
