/** Made-up English for the sites that the tests start. No word of it is one that their themes print. */
import { seeded } from '../random.ts';

const list = (words: string) => words.split(/\s+/);
const NOUNS =
  list(`moth beetle heron otter willow meadow lantern orchard marsh thistle badger river hedge cricket
  sparrow pond valley larva cocoon bramble nettle fern lichen swallow harbour cliff barn garden ditch forest`);
const ADJECTIVES =
  list(`pale dusky silver quiet restless narrow ancient damp golden speckled shy hungry frozen
  slender mossy distant gentle crooked bright wary`);
const VERBS = list(`crossed watched followed circled sheltered startled reached avoided visited passed shaded
  touched guarded approached ignored`);
const PLACES = list('beside under near behind beyond above along across');

export const wordsOf = (text: string) => text.toLowerCase().match(/\p{L}+/gu) ?? [];

/** The same seed gives the same text, and different seeds give texts that are no near duplicates. */
export function prose(seed: string) {
  const { pick, below } = seeded(seed);
  const capital = (text: string) => text[0]!.toUpperCase() + text.slice(1);
  const thing = () => `the ${pick(ADJECTIVES)} ${pick(NOUNS)}`;
  const sentence = () => capital(`${thing()} ${pick(VERBS)} ${thing()} ${pick(PLACES)} ${thing()}.`);
  return {
    sentence,
    title: () => capital(`${pick(ADJECTIVES)} ${pick(NOUNS)} ${pick(PLACES)} ${thing()}`),
    paragraphs: (count: number) =>
      Array.from({ length: count }, () => Array.from({ length: 3 + below(4) }, sentence).join(' ')),
  };
}
