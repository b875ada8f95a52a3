/** The language of a text, by a vote among samples from all over it. */
import { countOf } from './count.ts';
import { LanguageModel } from './language-model.ts';

export const UNDETERMINED = 'und';
const SAMPLES = 12;
const SAMPLE_LENGTH = 160;
/** Fewer Latin letters than this say less about a text than its page's own claim does. */
const MIN_LETTERS = 10;
/** A sample shorter than this needs a sure score. */
const SHORT_SAMPLE = 40;
/** Prose in a language that the model knows scores about 80; code, names and other languages score less. */
const MIN_SCORE = 45;
const SURE_SCORE = 60;
/** The declared language takes a sample if it scores this near to the best. */
const NEAR = 0.88;
/** A Chinese, Japanese or Korean character says as much as this many letters. */
const WIDE_WEIGHT = 3;

const WIDE = /[\u3040-\u9fff\uac00-\ud7af]/g;
const KANA = /[\u3041-\u30fa]/;
/** The model has one entry for Malay and Indonesian. These common words tell them apart. */
const MALAY =
  /\b(?:kerana|bahawa|iaitu|sahaja|berkenaan|semasa|selepas|kerajaan|maklumat|sila|cuba|sebarang|berbeza|pelbagai)\b/gi;
const INDONESIAN =
  /\b(?:karena|bahwa|yaitu|saja|bisa|saat|setelah|pemerintah|informasi|silakan|coba|berbeda|berbagai)\b/gi;

let model: LanguageModel | undefined;

/** An ISO 639 code, or `und`. `declaredTag` is what the page claims, such as `pt-BR`; the text overrules it. */
export function detectLanguage(text: string, declaredTag = ''): string {
  model ??= new LanguageModel();
  const declared = languageOfTag(declaredTag, model.languages);
  const samples = samplesOf(text);
  const votes = new Map<string, number>();
  const weights = samples.map((words) => words.length + (WIDE_WEIGHT - 1) * countOf(WIDE, words));
  const letters = weights.reduce((sum, weight) => sum + weight);
  let unread = letters;
  for (const [at, words] of samples.entries()) {
    const weight = weights[at]!;
    const language = languageOfSample(model, words, declared);
    unread -= weight;
    // What fits no language is mostly code and names, so it takes much of it to outvote prose.
    votes.set(language, (votes.get(language) ?? 0) + (language === UNDETERMINED ? weight / 4 : weight));
    // The rest need no scoring once they cannot change the winner.
    const [most = 0, next = 0] = [...votes.values()].sort((a, b) => b - a);
    if (most - next > unread) break;
  }
  if (letters === 0) return UNDETERMINED;
  const [winner] = [...votes].reduce((best, vote) => (vote[1] > best[1] ? vote : best));
  const all = samples.join(' ');
  const isLatin = /[a-z]/.test(all);
  if (isLatin && letters < MIN_LETTERS) return declared ?? UNDETERMINED;
  // A template's `en` on a page in a script that the model lacks is no answer.
  if (winner === UNDETERMINED) return (declared === 'en' && !isLatin ? undefined : declared) ?? winner;
  if (winner !== 'ms' || declared === 'ms') return winner;
  return countOf(MALAY, all) > countOf(INDONESIAN, all) ? 'ms' : 'id';
}

/** Too few words to tell neighbours apart, such as German and Dutch. */
const SHORT_PARAGRAPH = 60;

/** The language of a part of a text, which is that of the `whole` unless the part is plainly in another. */
export function languageOfParagraph(paragraph: string, whole: string): string {
  const language = detectLanguage(paragraph, whole);
  if (language === whole || language === UNDETERMINED) return whole;
  const letters = countOf(/\p{L}/gu, paragraph.slice(0, 1000));
  // Untranslated English is common enough to be believed sooner.
  return letters >= (language === 'en' ? SHORT_PARAGRAPH / 4 : SHORT_PARAGRAPH) ? language : whole;
}

function languageOfSample(model: LanguageModel, words: string, declared: string | undefined): string {
  const scores = model.score(words);
  const score = Math.max(...scores);
  const best = model.languages[scores.indexOf(score)]!;
  // Traditional Chinese shares more characters with Japanese than with the Chinese that the model knows.
  if (best === 'ja' || best === 'zh') return KANA.test(words) || declared === 'ja' ? 'ja' : 'zh';
  if (score < (words.length < SHORT_SAMPLE ? SURE_SCORE : MIN_SCORE)) return UNDETERMINED;
  if (declared === undefined) return best;
  // The model knows Serbian in Cyrillic only.
  const declaredScore = scores[model.languages.indexOf(declared === 'sr' && best === 'hr' ? best : declared)];
  if (declaredScore !== undefined) return declaredScore >= NEAR * score ? declared : best;
  // A language that the model lacks looks like its nearest relative. Only untranslated English is told from it.
  return best === 'en' && score >= SURE_SCORE ? best : declared;
}

/** Evenly spaced stretches, as lower-case words with spaces between them. */
function samplesOf(text: string): string[] {
  const count = Math.min(SAMPLES, Math.max(1, Math.floor(text.length / SAMPLE_LENGTH)));
  const step = text.length / count;
  return Array.from({ length: count }, (_, index) =>
    text
      .slice(index * step, index * step + (count < SAMPLES ? step : SAMPLE_LENGTH))
      .toLowerCase()
      // Most gaps are one space already, and to replace those too takes twice as long.
      .replace(/(?! [a-z])[^\p{L}']+/gu, ' ')
      .trim(),
  );
}

const languageOfCode = new Map<string, string | undefined>();

/** Undefined for what is no language, such as `jp` or `{{lang}}`. */
export function languageOfTag(tag: string, known: string[]): string | undefined {
  const code = /^\s*([a-z]{2,3})(?![a-z])/.exec(tag.toLowerCase())?.[1];
  if (code === undefined || known.includes(code)) return code;
  if (!languageOfCode.has(code)) {
    // This turns `eng` into `en` and `iw` into `he`.
    const language = Intl.getCanonicalLocales(code)[0]!.split('-')[0]!;
    const hasName = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(language);
    languageOfCode.set(code, hasName && !/^(?:und|mul|zxx)$/.test(code) ? language : undefined);
  }
  return languageOfCode.get(code);
}
