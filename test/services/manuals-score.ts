/** How close a text is to another, by their words. An ideograph or kana counts as a word. */
const wordsOf = (text: string) =>
  text
    .toLowerCase()
    .match(
      /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[[\p{L}\p{M}\d]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]]+/gv,
    ) ?? [];

function runsOfFour(words: string[]) {
  const runs = new Map<string, number>();
  for (let at = 0; at + 4 <= words.length; at++) {
    const run = words.slice(at, at + 4).join(' ');
    runs.set(run, (runs.get(run) ?? 0) + 1);
  }
  return runs;
}

/** `f1` is over runs of four words; `strangers` are the word types that the reference lacks. */
export function scorerFor(reference: string) {
  const wanted = wordsOf(reference);
  const [types, wantedRuns] = [new Set(wanted), runsOfFour(wanted)];
  return (text: string) => {
    const words = wordsOf(text);
    let shared = 0;
    for (const [run, count] of runsOfFour(words)) shared += Math.min(count, wantedRuns.get(run) ?? 0);
    const strangers = [...new Set(words).difference(types)].filter((word) => /\p{L}/u.test(word));
    return { f1: (2 * shared) / (words.length + wanted.length - 6), strangers };
  };
}
