/** Fits the genre's weights by gradient descent with Adam's steps. The same examples give the same weights. */
import { CLASSES, type Weights } from '../../lib/html/genre/model.ts';
import type { Signals } from '../../lib/html/genre/signals.ts';

export interface Example {
  signals: Signals;
  genre: string;
  weight: number;
}

const [STEPS, RATE] = [300, 0.1];

/** `penalty` is on the squares of the weights. */
export function fit(examples: Example[], penalty = 0.3): Weights {
  const names = ['bias', ...new Set(examples.flatMap(({ signals }) => Object.keys(signals)).sort())];
  const rows = examples.map(({ signals }) =>
    Float64Array.from(names, (name) => signals[name] ?? Number(name === 'bias')),
  );
  const table = () => CLASSES.map(() => new Float64Array(names.length));
  const [weights, mean, variance] = [table(), table(), table()];
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((row) => row.map((weight, at) => (at === 0 ? 0 : penalty * weight)));
    rows.forEach((row, index) => {
      const { genre, weight } = examples[index]!;
      const odds = weights.map((each) => Math.exp(dot(each, row)));
      const sum = odds.reduce((all, each) => all + each);
      gradient.forEach((slopes, kind) => {
        const error = weight * (odds[kind]! / sum - Number(CLASSES[kind] === genre));
        for (let at = 0; at < row.length; at++) slopes[at]! += error * row[at]!;
      });
    });
    gradient.forEach((slopes, kind) =>
      slopes.forEach((slope, at) => {
        const first = (mean[kind]![at] = 0.9 * mean[kind]![at]! + 0.1 * slope) / (1 - 0.9 ** step);
        const second =
          (variance[kind]![at] = 0.99 * variance[kind]![at]! + 0.01 * slope ** 2) / (1 - 0.99 ** step);
        weights[kind]![at]! -= (RATE * first) / (Math.sqrt(second) + 1e-8);
      }),
    );
  }
  return Object.fromEntries(
    names.map((name, at) => [name, weights.map((row) => Number(row[at]!.toFixed(2)))]),
  );
}

function dot(one: Float64Array, other: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += one[at]! * other[at]!;
  return sum;
}
