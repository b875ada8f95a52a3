/** The number in a text such as `1.299,00 €`. */
import type { ExactNumber } from '../records/exact-json.ts';

/** Digits with separators. A space or an apostrophe separates only before three digits. */
const NUMBER = /(?:(?<![\p{L}\d])[.,])?\d+(?:[.,٫٬]\d+|[ \u00a0\u202f\u2009'’]\d{3}(?!\d))*/gu;
const CURRENCY_BEFORE = /(?:\p{Sc}|\b[A-Z]{3}|\b(?:Rs|kr|Fr)\.?)\s?$/u;
const CURRENCY_AFTER = /^(?:[.,][-–])?\s?(?:\p{Sc}|[A-Z]{3}\b|kr\b|zł|Kč|руб|円|元)/u;
/** Raised digits are the cents of a price. After another number they may be a power or a note mark. */
const RAISED = /^[⁰¹²³⁴-⁹]*/;
/** What multiplies the number before it. */
const SCALE =
  /^(?:[kKMB]\b|[eEx]\d|\s?(?:[万萬亿億千½¼¾]|(?:thousand|[mb]illi[oa]|Mio|Mrd|Tsd|bn\b|lakh|crore|млн|тыс)))/u;

/** These multiply a sum of money, as in `£3.4m`. After another number they may be units. */
const MONEY_SCALE = /^\s?(?:[kKmMbB]|[mMbBtT]n|MM|mln|bln)(?![\p{L}\d/])/u;
/** Typesetters also use dashes for it. */
const MINUS_BEFORE = /(?:^|[^\p{L}\d])[-−–‒‑－]\p{Sc}?$/u;

/** Null where the text has no number, several that are not one price, or one that could be read in two ways. */
export function numberIn(given: string, language: () => string | undefined): number | ExactNumber | null {
  const text = given.replace(/(?![0-9])\p{Nd}/gu, asciiDigit);
  const all = Array.from(text.matchAll(NUMBER), ({ 0: digits, index }) => {
    const [before, after] = [
      text.slice(Math.max(0, index - 8), index),
      text.substr(index + digits.length, 12),
    ];
    const [raised] = RAISED.exec(after)!;
    const isPrice = CURRENCY_BEFORE.test(before) || CURRENCY_AFTER.test(after.slice(raised.length));
    return { digits, before, after, raised, isPrice };
  })
    // The digit of A4 or m2 is a part of a word.
    .filter(({ before, isPrice }) => isPrice || !/[a-z]$/i.test(before));
  const chosen = all.length === 1 ? all : all.filter(({ isPrice }) => isPrice);
  const [{ digits = '', before = '', after = '', raised = '', isPrice = false } = {}] = chosen;
  // Shops say a price twice, once for screen readers.
  const isOne =
    chosen.length > 0 && chosen.every((other) => other.digits === digits && other.raised === raised);
  const isRange = all.length > 1 && (/\d\s?[-–]\s?\p{Sc}?$/u.test(before) || /^\s?[-–]\s?\d/.test(after));
  if (!isOne || isRange || (raised && !isPrice) || SCALE.test(after)) return null;
  // Accounts put a loss in brackets, and shops a surcharge.
  if (isPrice && (MONEY_SCALE.test(after) || /^\s*\([^\p{L}()]+\)\s*$/u.test(text))) return null;
  let plain = withoutSeparators(digits, language);
  if (plain === undefined) return null;
  if (raised.length === 2 && !plain.includes('.')) plain += `.${raised.normalize('NFKC')}`;
  const signed = `${MINUS_BEFORE.test(before) ? '-' : ''}${plain}`;
  const isLong = !plain.includes('.') && !Number.isSafeInteger(Number(plain));
  return isLong ? JSON.rawJSON(signed.replace(/^(-?)0+/, '$1')) : Number(signed);
}

/** Every script has its digits in a row, and the rows of the mathematical ones follow each other. */
function asciiDigit(digit: string): string {
  let zero = digit.codePointAt(0)!;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((digit.codePointAt(0)! - zero) % 10);
}

function withoutSeparators(digits: string, language: () => string | undefined): string | undefined {
  const marks: string[] = digits.match(/\D/g) ?? [];
  const last = marks.at(-1);
  let isDecimal = last !== undefined && /[.,٫]/.test(last) && marks.indexOf(last) === marks.length - 1;
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) {
    const decimalMark = decimalMarkOf(language());
    if (decimalMark === undefined) return undefined;
    isDecimal = last === decimalMark;
  }
  const [whole, fraction] = isDecimal ? digits.split(last!) : [digits];
  // In India, all groups but the last have two digits.
  if (!/^(?:\d*|\d{1,3}(\D)(?:\d{3}\1)*\d{3}|\d{1,2}(?:,\d\d)+,\d{3})$/.test(whole!)) return undefined;
  return `${whole!.replace(/\D/g, '') || 0}${fraction === undefined ? '' : `.${fraction}`}`;
}

const decimalMarks = new Map<string | undefined, string | undefined>();

function decimalMarkOf(language: string | undefined): string | undefined {
  if (decimalMarks.size > 1000) decimalMarks.clear();
  return decimalMarks.getOrInsertComputed(language, () => {
    const isKnown =
      /^[a-z]{2,3}(?:-[a-z]{2})?$/i.test(language ?? '') &&
      Intl.NumberFormat.supportedLocalesOf(language).length > 0;
    return isKnown ? new Intl.NumberFormat(language, { numberingSystem: 'latn' }).format(1.5)[1] : undefined;
  });
}
