/** What a token, a word and the end of a sentence are, in every script. */
import { composed } from './tidy.ts';

export interface TokenStyle {
  /** A hyphen between two words makes them one. */
  keepHyphens?: boolean;
}

export interface Token {
  /** A `word` has letters or digits. An `address` is a URL or an e-mail address. Anything else is a `mark`. */
  kind: 'word' | 'address' | 'mark';
  text: string;
  /** No space stands before it. */
  isGlued: boolean;
  /** The sentence ends after it, whatever follows. */
  endsSentence: boolean;
}

/** Scripts written without spaces between words. */
const UNSPACED_SCRIPTS = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}\p{sc=Tibt}`;
export const UNSPACED = new RegExp(`[${UNSPACED_SCRIPTS}]`, 'u');

const HOST = String.raw`(?:[a-zA-Z\d][a-zA-Z\d\-]{0,62}\.){1,8}`;
/** A URL does not end in punctuation, nor run on into text that has no spaces. */
const URL_REST = String.raw`(?:[^\s<>"“”«»。、，！？（）「」${UNSPACED_SCRIPTS}]{0,2000}[[\p{L}\p{N}\/=_]--[${UNSPACED_SCRIPTS}]])?`;
const ADDRESS = [
  String.raw`(?:[a-zA-Z][a-zA-Z\d+]{1,15}:\/\/|mailto:|(?:www|WWW)\.(?=\w))${URL_REST}`,
  String.raw`[\p{sc=Latn}\d][\p{sc=Latn}\w.%+\-]{0,63}@(?:[\p{sc=Latn}\d\-]{1,63}\.){1,8}[a-zA-Z]{2,24}`,
  // A bare name is a host only if a path follows, or its ending is one that no file or word has.
  String.raw`${HOST}(?:[a-z]{2,6}(?=\/)|(?:com|org|net|edu|gov|int|io|eu|uk|de|fr|ch|jp|cn|ru|br|nl)(?![\p{L}\p{N}]))(?:(?=[\/?]|:\d)${URL_REST})?`,
].join('|');

/** A raised digit is a note's mark or an exponent, and no part of a word. */
const DIGIT = String.raw`[\p{N}--[⁰¹²³⁴-⁹]]`;

/** As in the German `Lehrer*innen` and `Autor:in`. With an underscore, the singular would take in names such as `log_in`. */
const GENDER_MARK = String.raw`(?:[*:_](?=innen)|[*:](?=in(?![\p{L}\p{N}])))(?<=\p{Ll}.)`;

/** A flag, or pictures that are joined into one, each with its skin tone. */
const EMOJI = String.raw`\p{RI}{2}|\p{ExtPict}\p{EMod}?(?:\u200d\p{ExtPict}\p{EMod}?){0,9}`;

/** Letters and digits, joined by apostrophes, the Catalan and Hebrew inner marks, and Persian and Indic joiners. */
function tokenPattern(keepHyphens: boolean, hasAddress: boolean): RegExp {
  const joiners = keepHyphens ? String.raw`|[\-\u2010\u2011](?=[\p{L}\p{N}])` : '';
  const word = String.raw`[\p{L}${DIGIT}](?:[\p{L}\p{M}${DIGIT}]|['’·״\u200c\u200d](?=[\p{L}\p{M}])|${GENDER_MARK}${joiners}){0,1000}`;
  const number = String.raw`\d{1,30}(?:[.,]\d{1,30}|['’]\d{3}){1,8}(?![\p{L}${DIGIT}])`;
  return new RegExp(
    String.raw`(${hasAddress ? ADDRESS : '(?!)'})|(${number}|${word})|\.{2,9}|${EMOJI}|[^\s\p{Cc}\p{DI}]`,
    'gv',
  );
}

const patterns = new Map<number, RegExp>();
/** Most runs are spared the search for an address, which is slow to compile and to run. */
const MAY_HAVE_ADDRESS = /:\/\/|mailto:|@|\w\.\w[\w-]|www\./i;
/** Most words have only such letters, which need none of the rules. The Turkish İ is not among them. */
const PLAIN_WORD = /^[a-zA-Z\dÀ-ÖØ-öø-įı-ɏА-яёء-غف-يپچژکگی]{1,1000}$/;
/** Soft hyphens, word joiners, direction marks and variation selectors. */
const INVISIBLE = /[\u00ad\u200e\u200f\u2060\ufeff]|\p{Variation_Selector}/gu;
/** These end a sentence with no space after them. */
const FULL_STOP = /^[。！？｡।॥።။។།]$/;
const CLOSER = /^[\p{Pe}\p{Pf}！？]$/u;

/** Text in Unicode's form NFC, without what cannot be seen. */
function visibleText(text: string): string {
  return /[^ -~]/.test(text) ? composed(text.replace(INVISIBLE, '')) : text;
}

/** The one spelling under which a word is counted. */
export function normalText(text: string, keepCase = false): string {
  if (!/[^ -~]/.test(text) || PLAIN_WORD.test(text)) return keepCase ? text : text.toLowerCase();
  const visible = visibleText(text).replaceAll('’', "'");
  // The lower case of the Turkish İ would be an i with a second dot.
  return keepCase ? visible : visible.replaceAll('İ', 'i').toLowerCase().normalize();
}

/** The tokens of a run, which is a stretch of text between spaces. */
export function tokensOf(run: string, { keepHyphens = false }: TokenStyle = {}): Token[] {
  const token = (kind: Token['kind'], text: string): Token => ({
    kind,
    text,
    isGlued: kind === 'mark',
    endsSentence: false,
  });
  if (PLAIN_WORD.test(run)) return [token('word', run)];
  if (/[,.:;)]/.test(run.at(-1) ?? '') && PLAIN_WORD.test(run.slice(0, -1))) {
    return [token('word', run.slice(0, -1)), token('mark', run.at(-1)!)];
  }
  const visible = visibleText(run);
  const hasAddress = MAY_HAVE_ADDRESS.test(visible);
  const pattern = patterns.getOrInsertComputed(2 * Number(keepHyphens) + Number(hasAddress), () =>
    tokenPattern(keepHyphens, hasAddress),
  );
  const tokens: Token[] = [];
  const add = (kind: Token['kind'], text: string): void => {
    const last = tokens.at(-1);
    const closes = last?.endsSentence === true && CLOSER.test(text);
    if (closes) last.endsSentence = false;
    tokens.push({ kind, text, isGlued: last !== undefined, endsSentence: closes || FULL_STOP.test(text) });
  };
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(visible));) {
    const [text, address, word] = match;
    if (word === undefined) add(address === undefined ? 'mark' : 'address', text);
    else if (!UNSPACED.test(word)) add('word', word);
    else {
      // Latin letters at the end of such a stretch may begin an address.
      const latin = /[:.@]/.test(visible[pattern.lastIndex] ?? '')
        ? /[a-zA-Z\d]{1,64}$/.exec(word)?.[0]
        : undefined;
      pattern.lastIndex -= latin?.length ?? 0;
      for (const part of segment(latin ? word.slice(0, -latin.length) : word)) add('word', part);
    }
  }
  return tokens;
}

/** Short forms after which a capital letter follows within the sentence, in several languages. */
const ABBREVIATIONS = new Set(
  `mr mrs ms dr prof st mt sr sra jr mme mlle sig hr fr fig figs vol no nr cf vs ca vgl bzw ggf evtl inkl sog abb kap
   mrd tsd zzgl exkl bzgl bspw insb lt rd dipl hrsg bd tel str feb febr apr aug sep sept oct okt nov dec dez
   sp spp ssp var al ing dott av art ул им проф см рис`.split(/\s+/),
);
/** Short forms that are words in another case, and German streets. */
const CASED_ABBREVIATION = /^(?:Mio|Abs)$|\p{Ll}{3}str$|-Str$/u;
/** What stands before the mark that may end a sentence, that mark, and any closing quotes and brackets. */
const ENDING = /([^\p{Ps}\p{Pi}'"]{0,12})([\p{Sentence_Terminal}…])[\p{Pe}\p{Pf}\p{Pi}"']{0,4}$/u;

/** Whether a sentence ends with this run, unless the next one begins in lower case. */
export function mayEndSentence(run: string): boolean {
  if (!/[\p{Sentence_Terminal}…]/u.test(run.slice(-6))) return false;
  const [, word, mark] = ENDING.exec(run.slice(-20).replace(/\p{DI}/gu, '')) ?? [];
  if (mark !== '.') return mark !== undefined;
  if (CASED_ABBREVIATION.test(word!)) return false;
  // An initial, a form such as z.B., or an ordinal number.
  return !/^(?:(?:\p{L}{1,2}\.)*\p{LC}|\d{1,2})$/u.test(word!) && !ABBREVIATIONS.has(word!.toLowerCase());
}

/** French has a space before its closing quotation mark, which still belongs to the sentence before it. */
export const isLoneCloser = (run: string): boolean => /^[»›”][,.]?$/.test(run);

export function beginsInLowerCase(run: string): boolean {
  return /^[\p{Ps}\p{Pi}"']{0,4}\p{Ll}/u.test(run);
}

/** The segmenter's time grows with the square of a string's length. */
const SEGMENTER_WINDOW = 200;
let segmenter: Intl.Segmenter | undefined;

function segment(run: string): string[] {
  // A fixed locale gives the same words on every machine; the dictionaries go by script.
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const words: string[] = [];
  for (let start = 0; start < run.length;) {
    const parts = Array.from(
      segmenter.segment(run.slice(start, start + SEGMENTER_WINDOW)),
      (part) => part.segment,
    );
    // The window's edge may have cut its last words short.
    if (start + SEGMENTER_WINDOW < run.length) parts.splice(Math.max(1, parts.length - 3));
    for (const part of parts) start += part.length;
    words.push(...parts.filter((part) => /^[\p{L}\p{N}]/u.test(part)));
  }
  return words;
}
