/** The kinds of option from which each command builds its option table. */
import { isDatabaseUrl, quote, UsageError } from '../../base/errors.ts';

export interface Option<Value = unknown> {
  /** One sentence, for `--help` and the manual. */
  summary: string;
  /** Stands for the value in help. An option without one is a flag. */
  placeholder?: string;
  /** The default, as a user would type it. */
  fallback?: string;
  choices?: readonly string[];
  /** The value if the option is not followed by one of its choices. */
  bare?: string;
  /** What it stands under in help and in the manual. `-h` joins the headings that agree up to a colon. */
  heading?: string;
  /** Left out of `-h`, which has one screen. */
  isRare?: boolean;
  /** Also read from `CRAWLPIPE_<NAME>`. */
  fromEnvironment?: boolean;
  /** Turns every value given, possibly none, into the option's value. */
  read(given: string[]): Value;
}

/** Keys are camel case: `maxDepth` is typed as `--max-depth`. */
export type OptionTable = Record<string, Option>;
export type OptionValues<Table extends OptionTable> = {
  [Key in keyof Table]: ReturnType<Table[Key]['read']>;
};

export function flagName(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function environmentName(key: string): string {
  return `CRAWLPIPE_${flagName(key).replaceAll('-', '_').toUpperCase()}`;
}

export function flag(summary: string): Option<boolean> {
  return { summary, read: ([value = 'false']) => !/^(false|no|off|0)$/i.test(value) };
}

/** An option with one value; the last one given wins. `parse` throws a UsageError on a bad one. */
export function single<Value>(
  placeholder: string,
  summary: string,
  parse: (text: string) => Value,
): Option<Value | undefined> {
  return { placeholder, summary, read: (given) => (given.length > 0 ? parse(given.at(-1)!) : undefined) };
}

export function repeatable<Value>(
  placeholder: string,
  summary: string,
  parse: (text: string) => Value,
): Option<Value[]> {
  return { placeholder, summary, read: (given) => given.map(parse) };
}

export function withDefault<Value>(
  fallback: string | number,
  option: Option<Value | undefined>,
): Option<Value> {
  return {
    ...option,
    fallback: String(fallback),
    read: (given) => option.read([String(fallback), ...given])!,
  };
}

function withEach<Table extends OptionTable>(table: Table, added: Partial<Option>): Table {
  const entries = Object.entries(table).map(([key, option]) => [key, { ...added, ...option }]);
  return Object.fromEntries(entries) as Table;
}

export function alsoFromEnvironment<Table extends OptionTable>(table: Table): Table {
  return withEach(table, { fromEnvironment: true });
}

/** Gives a heading to each option that has none. */
export function under<Table extends OptionTable>(heading: string, table: Table): Table {
  return withEach(table, { heading });
}

/** Leaves all options but `usual` out of `-h`. */
export function rareExcept<Table extends OptionTable>(usual: (keyof Table)[], table: Table): Table {
  return {
    ...withEach(table, { isRare: true }),
    ...Object.fromEntries(usual.map((key) => [key, table[key]])),
  };
}

export function text(placeholder: string, summary: string): Option<string | undefined> {
  return single(placeholder, summary, String);
}

/** A database's URL must not become the name of a file, with its password in it. */
export function localPath(placeholder: 'FILE' | 'DIR', summary: string): Option<string | undefined> {
  return single(placeholder, summary, (value) =>
    isDatabaseUrl(value) ? refuse(value, 'a path on this machine') : value,
  );
}

/** Names with commas between them. */
export function names(placeholder: string, summary: string): Option<string[] | undefined> {
  return single(placeholder, summary, (value) => {
    const list = [...new Set(value.split(',').map((name) => name.trim()))].filter(Boolean);
    return list.length > 0 ? list : refuse(value, 'names with commas between them');
  });
}

export function choice<const Choice extends string>(
  choices: readonly Choice[],
  summary: string,
): Option<Choice | undefined> {
  const parse = (value: string): Choice =>
    choices.find((known) => known === value) ?? refuse(value, `one of ${choices.join(', ')}`);
  return { ...single(choices.join('|'), summary, parse), choices };
}

export function integer(summary: string, least = 0): Option<number | undefined> {
  return single('N', summary, (value) =>
    /^\d{1,15}$/.test(value) && Number(value) >= least
      ? Number(value)
      : refuse(value, `a whole number of at least ${least}`),
  );
}

const SECONDS = { '': 1, ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const DECIMAL_BYTES = { '': 1, b: 1, k: 1e3, kb: 1e3, m: 1e6, mb: 1e6, g: 1e9, gb: 1e9 };
const BYTES = { ...DECIMAL_BYTES, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

/** In seconds. */
export function duration(summary: string): Option<number | undefined> {
  return single('TIME', summary, (value) =>
    quantity(value, SECONDS, 'a duration such as 2, 500ms, 10m or 7d'),
  );
}

/** In bytes. */
export function size(summary: string): Option<number | undefined> {
  return single('SIZE', summary, (value) =>
    Math.round(quantity(value, BYTES, 'a size such as 800k or 50MB')),
  );
}

/** Regular expressions. */
export function patterns(summary: string): Option<RegExp[]> {
  return repeatable('RE', summary, (value) => {
    try {
      return new RegExp(value);
    } catch {
      return refuse(value, 'a regular expression');
    }
  });
}

function quantity(value: string, units: Record<string, number>, expected: string): number {
  const [, amount, unit = ''] = /^(\d+\.?\d*|\.\d+) ?([a-z]{0,3})$/.exec(value.trim().toLowerCase()) ?? [];
  return Number(amount) * (units[unit] ?? NaN) >= 0 ? Number(amount) * units[unit]! : refuse(value, expected);
}

export function refuse(value: string, expected: string): never {
  throw new UsageError(`expected ${expected}, not ${quote(value)}`);
}
