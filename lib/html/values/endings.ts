/** The endings of a selector that work on a value: `::re`, `::number`, `::date`, `::json` and `::url`. */
import { messageOf, quote, UsageError } from '../../base/errors.ts';
import { scalarText } from '../../records/exact-json.ts';
import { dateIn } from '../../text/dates.ts';
import { numberIn } from '../../text/numbers.ts';
import { counted } from '../dom/budget.ts';
import { parseEmbeddedJson } from '../meta/linked-data.ts';
import { isObject } from '../../records/types.ts';

/** What an ending needs to know of the page. */
export interface ValueContext {
  resolve(href: string): string;
  /** A tag such as `de-CH`. */
  readonly language: string | undefined;
}

export interface Ending {
  name: string;
  argument?: string;
}

/** No value means that the match is passed over. Null is a value: there is something, and it cannot be read. */
export type Conversion = (value: unknown, page: ValueContext) => unknown[];

const AXIS = /(?:child|self|parent|ancestor|descendant|following|preceding|sibling|attribute)$/;
const ENDING = /^::(text|html|url|attr|re|number|date|json)(?![\w-])/;

/** The selector, and the endings after it. */
export function splitEndings(text: string, isXPath: boolean): [selector: string, endings: Ending[]] {
  const colons = text.matchAll(/"[^"]*"|'[^']*'|\\.|::/g);
  const start = colons.find(
    ({ index }) => ENDING.test(text.slice(index)) && !(isXPath && AXIS.test(text.slice(0, index))),
  )?.index;
  const endings: Ending[] = [];
  for (let rest = text.slice(start ?? text.length); rest !== '';) {
    const [written, name] = ENDING.exec(rest) ?? [];
    if (!name)
      throw new UsageError(`expected an ending such as ::attr(A), ::re(RE) or ::number, not ${quote(rest)}`);
    const end = rest[written!.length] === '(' ? closingBracket(rest, written!.length) : undefined;
    endings.push({ name, argument: end === undefined ? end : rest.slice(written!.length + 1, end) });
    rest = rest.slice(end === undefined ? written!.length : end + 1).trimStart();
  }
  return [text.slice(0, start).trim(), endings];
}

/** Brackets that a regular expression escapes, or has in a class, do not count. */
function closingBracket(text: string, from: number): number {
  let depth = 0;
  for (const { 0: part, index } of text.slice(from).matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|[()]/g)) {
    if (part === '(') depth++;
    else if (part === ')' && --depth === 0) return from + index;
  }
  throw new UsageError(`no closing bracket in ${quote(text)}`);
}

export function conversionFor({ name, argument }: Ending): Conversion {
  const onText =
    (convert: (text: string, page: ValueContext) => unknown[]): Conversion =>
    (value, page) =>
      value === null ? [null] : convert(counted(scalarText(value) ?? JSON.stringify(value)), page);
  if (name === 're' && argument) return onText(matcher(argument));
  if (name === 'json') return jsonReader(argument ?? '');
  if (argument === undefined) {
    if (name === 'url') return onText((href, page) => [page.resolve(href.trim())]);
    if (name === 'date') return onText((text, page) => [dateIn(text, page.language) ?? null]);
    const read = onText((text, page) => [numberIn(text, () => page.language)]);
    if (name === 'number') return (value, page) => (typeof value === 'number' ? [value] : read(value, page));
  }
  throw new UsageError(
    /^(?:text|html|attr|url)$/.test(name)
      ? `::${name} must be the first ending, as in a::attr(href)`
      : `::${name} takes ${name === 're' ? 'a regular expression' : 'nothing'} in brackets`,
  );
}

/** Each match gives its first group that took part, or else all of itself. */
function matcher(source: string): (text: string) => string[] {
  let pattern: RegExp;
  try {
    // The flag `u` refuses escapes such as `\-`, which people write out of habit.
    pattern = new RegExp(
      source.replace(/^\(\?i\)/, ''),
      `g${source.startsWith('(?i)') ? 'i' : ''}${/\\p\{|[\ud800-\udbff]/i.test(source) ? 'u' : ''}`,
    );
  } catch (error) {
    throw new UsageError(`::re: ${messageOf(error).replace(/^I/, 'i')}`);
  }
  return (text) =>
    Array.from(text.matchAll(pattern), ([whole, ...groups]) =>
      counted(groups.find((group) => group !== undefined) ?? whole),
    ).filter(Boolean);
}

/** A name in a path goes into each item of a list, so that `offers.price` serves one offer or several. */
function jsonReader(path: string): Conversion {
  const steps = Array.from(
    path
      .trim()
      .replace(/^\$/, '')
      .matchAll(/"([^"]*)"|'([^']*)'|\[\]|[^.[\]]+/g),
    ([step, one, other]) => one ?? other ?? step,
  );
  function stepInto(value: unknown, step: string): unknown[] {
    if (!isObject(value)) return [];
    if (step === '*' || step === '[]') return Object.values(value);
    if (!Array.isArray(value)) {
      const fields = value as Record<string, unknown>;
      // JSON-LD may keep its things in a `@graph`.
      return Object.hasOwn(fields, step) ? [fields[step]] : stepInto(fields['@graph'], step);
    }
    if (!/^-?\d+$/.test(step)) return value.flatMap((item) => stepInto(item, step));
    return value.at(Number(step)) === undefined ? [] : [value.at(Number(step))];
  }
  return (value) => {
    const parsed = typeof value === 'string' ? parseEmbeddedJson(counted(value)) : value;
    return steps.reduce(
      (values, step) => values.flatMap((one) => stepInto(one, step)),
      parsed === undefined ? [] : ([parsed] as unknown[]),
    );
  };
}
