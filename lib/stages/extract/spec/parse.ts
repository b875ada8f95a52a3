/** Reads and checks a layered spec, in YAML or JSON. */
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  parseDocument,
  type Document,
  type Node,
} from 'yaml';
import { messageOf, quote, UsageError } from '../../../base/errors.ts';
import { compileSelector, type Selector } from '../../../html/dom/select.ts';
import { placeOf } from '../../../records/read/lines.ts';
import { compileField, type SelectedField } from '../../../html/values/field.ts';
import { isChecklist, levelOf, RANKS } from '../../taxa/ranks.ts';
import { ROW_KEYS } from '../../taxa/types.ts';

export interface Field extends SelectedField {
  name: string;
  isRank: boolean;
  /** A value belongs under the latest value of each field with a smaller level. */
  level: number;
}

export interface Layer {
  /** Counted from 1. */
  number: number;
  name?: string;
  fields: Field[];
  /** Names whose rank is read from the label before them. */
  labelled?: Selector;
  /** Lines whose names tell their own rank. */
  names?: Selector;
  /** The element of one item. Each gives a row, and `fields` and `follow` look inside it. */
  each?: Selector;
  follow?: SelectedField;
  next?: SelectedField;
  /** Values for the fields of the form that `follow` sends. */
  set: Map<string, string[]>;
  prefix: string;
  postfix: string;
  /** The layer that `follow` leads to. The last has none, unless it says `then`. */
  childLayer?: number;
}

const MAX_LENGTH = 100_000;
/** A spec has four levels. The parser's stack holds some hundreds. */
const MAX_DEPTH = 50;
/** Each alias is looked for in the whole file, and can repeat most of it. */
const MAX_ALIASES = 100;
const LAYER_KEYS = [
  'name',
  'each',
  'fields',
  'labelled',
  'names',
  'follow',
  'next',
  'set',
  'prefix',
  'postfix',
  'then',
];

/** A key or value in the file. */
type Part = Node | null | undefined;
type Entry = { key: string; at: Part; value: Part };

/** Throws a UsageError that names the line of the first mistake. */
export function parseSpec(source: string, fileName?: string): Layer[] {
  // A spec copied from a web page has no-break spaces, which YAML would take for letters, or Markdown's fences.
  const text = source
    .replaceAll('\u00a0', ' ')
    .replace(/\r\n?/g, '\n')
    .replace(/^```\w* *$/gm, '');
  const lineCounter = new LineCounter();
  const refuseLine = (line: number, problem: string): never => {
    throw new UsageError(`${placeOf(fileName, line)}: ${problem}`);
  };
  const document = parseYaml(text, lineCounter, (problem) => refuseLine(1, problem));
  const refuse = (part: Part, problem: string): never =>
    refuseLine(lineCounter.linePos(part?.range?.[0] ?? 0).line || 1, problem);
  let aliases = 0;
  function resolved(part: unknown): Part {
    if (!isAlias(part)) return part as Part;
    if (++aliases > MAX_ALIASES) refuse(part, `more than ${MAX_ALIASES} aliases`);
    return part.resolve(document) ?? refuse(part, `put ${quote(`*${part.source}`)} in quotes`);
  }

  function textOf({ key, at, value }: Entry): string {
    if (!value || (isScalar(value) && value.value === null)) return '';
    if (isScalar(value)) return (value.source ?? '').trim();
    return refuse(at, `expected text for ${quote(key)}; put a selector that begins with a bracket in quotes`);
  }

  function entriesOf(part: Part, expected: string): Entry[] {
    if (!isMap(part)) return refuse(part, `expected ${expected}`);
    return part.items.map(({ key, value }) => {
      const at = resolved(key);
      return { key: textOf({ key: 'a key', at, value: at }), at, value: resolved(value) };
    });
  }

  function keysOf(part: Part, known: string[], expected: string): Map<string, Entry> {
    const entries = entriesOf(part, expected);
    const stray = entries.find(({ key }) => !known.includes(key));
    if (stray) refuse(stray.at, `unknown key ${quote(stray.key)}; expected ${known.join(', ')}`);
    return new Map(entries.map((entry) => [entry.key, entry]));
  }

  function compiledAt<Compiled>(at: Part, css: string, compile: (css: string) => Compiled): Compiled {
    // CSS would take them for letters of an element's name, which then matches nothing.
    if (/^[“”„‘’]|=[“”„‘’]/.test(css)) refuse(at, `curly quotes in ${quote(css)}; use straight ones`);
    try {
      return compile(css);
    } catch (error) {
      return refuse(at, messageOf(error));
    }
  }

  function fieldsOf(part: Part, hasItems: boolean): Field[] {
    if (!part || (isScalar(part) && !part.value)) return [];
    const names = new Set<string>();
    // No value at all is more often a slip, such as the `i` of `{species: li, i}`, and is refused below.
    const isBlank = ({ value }: Entry): boolean =>
      isScalar(value) && typeof value.value === 'string' && !value.tag && value.value.trim() === '';
    const entries = entriesOf(part, 'fields as NAME: SELECTOR').filter((entry) => !isBlank(entry));
    return entries.map((entry) => {
      const isList = entry.key.endsWith('[]');
      const typed = entry.key.replace(/\[\]$/, '').replace(/(?<=.)_node$/, '');
      const name = levelOf(typed.toLowerCase()) >= 0 ? typed.toLowerCase() : typed;
      if (textOf(entry) === '' || (!hasItems && textOf(entry).startsWith('::')))
        refuse(entry.at, `no selector for ${quote(name)}; put one with # or a comma in quotes`);
      if (names.has(name)) refuse(entry.at, `two fields are named ${quote(name)}`);
      if ([...ROW_KEYS, '__proto__', ''].includes(name))
        refuse(entry.at, `a field cannot be named ${quote(name)}`);
      names.add(name);
      const field = compiledAt(entry.at, textOf(entry), (text) => compileField(text, { isList, hasItems }));
      return { ...field, name, isRank: false, level: 0 };
    });
  }

  function settingOf(entry: Entry): [string, string[]] {
    const values = isSeq(entry.value) ? entry.value.items.map(resolved) : [entry.value];
    return [entry.key, values.map((value) => textOf({ ...entry, value }))];
  }

  function layerOf(
    { key: givenName, value: part }: Entry,
    index: number,
  ): Layer & { then?: Entry; at: Part } {
    const keys = keysOf(part, LAYER_KEYS, 'a layer, with fields or follow');
    const text = (key: string): string => (keys.has(key) ? textOf(keys.get(key)!) : '');
    const compiled = <Compiled>(key: string, compile: (css: string) => Compiled): Compiled | undefined =>
      text(key) === '' ? undefined : compiledAt(keys.get(key)!.at, text(key), compile);
    const [each, labelled, names] = ['each', 'labelled', 'names'].map((key) =>
      compiled(key, compileSelector),
    );
    if (each && (labelled ?? names))
      refuse(part, `each and ${names ? 'names' : 'labelled'} exclude each other`);
    const fields = fieldsOf(keys.get('fields')?.value, each !== undefined);
    const follow = compiled('follow', (text) =>
      compileField(text, { isList: true, hasItems: each !== undefined }),
    );
    const next = compiled('next', (text) => compileField(text, { isList: true }));
    if (fields.length === 0 && !labelled && !names && !follow) refuse(part, 'a layer needs fields or follow');
    if (keys.has('set') && !follow)
      refuse(keys.get('set')!.at, 'set needs follow, to name the form or its button');
    const set = new Map(
      keys.has('set') ? entriesOf(keys.get('set')!.value, 'set as NAME: VALUE').map(settingOf) : [],
    );
    const name = text('name') || givenName || undefined;
    const [prefix, postfix] = [text('prefix'), text('postfix')];
    const then = text('then') === '' ? undefined : keys.get('then');
    return {
      number: index + 1,
      name,
      each,
      fields,
      labelled,
      names,
      follow,
      next,
      set,
      prefix,
      postfix,
      then,
      at: part,
    };
  }

  const comment = findSelectorAsComment(text);
  if (comment) {
    refuseLine(comment.line, `YAML reads ${quote(comment.text)} as a comment; put the selector in quotes`);
  }
  for (const { pos, message } of document.errors) {
    refuseLine(lineCounter.linePos(pos[0]).line, `not YAML or JSON: ${message}`);
  }
  const list = keysOf(document.contents, ['layers'], 'layers: and a list of them').get('layers')?.value;
  const entries = isSeq(list)
    ? list.items.map((item) => ({ key: '', at: list, value: resolved(item) }))
    : entriesOf(list, 'a list of layers');
  if (entries.length === 0) refuse(list, 'no layers');

  const drafts = entries.map(layerOf);
  const fieldNames = drafts.flatMap(({ fields }) => fields.map(({ name }) => name));
  const hasRanks = drafts.some(({ labelled, names }) => labelled ?? names) || isChecklist(fieldNames);
  return drafts.map(({ then, at, ...layer }) => {
    if (layer.name && findLayer(drafts, layer.name)?.number !== layer.number) {
      refuse(at, `another layer is already known as ${quote(layer.name)}`);
    }
    const child = then
      ? (findLayer(drafts, textOf(then)) ?? refuse(then.at, `no layer is named ${quote(textOf(then))}`))
      : drafts[layer.number];
    return { ...layer, fields: withLevels(layer, hasRanks), childLayer: child?.number };
  });
}

function parseYaml(
  text: string,
  lineCounter: LineCounter,
  refuse: (problem: string) => never,
): Document.Parsed {
  if (text.length > MAX_LENGTH) refuse(`not a spec: it is longer than ${MAX_LENGTH} characters`);
  // The depth is measured token by token, since the whole parse would overflow the stack.
  const parser = new Parser();
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > MAX_DEPTH)
      refuse(`not a spec: it is nested more than ${MAX_DEPTH} levels deep`);
  }
  return parseDocument(text, { lineCounter, prettyErrors: false });
}

/** By its number or its name. */
export function findLayer(layers: Layer[], sought: number | string): Layer | undefined {
  return layers[Number(sought) - 1] ?? layers.find(({ name }) => name === sought);
}

/** Ranks go in their own order. Any other field goes just below the field that is written before it. */
function withLevels({ fields, labelled, names }: Layer, hasRanks: boolean): Field[] {
  let level = (labelled ?? names) ? RANKS.length : -1;
  return fields
    .map((field) => {
      const isRank = hasRanks && !field.isList && levelOf(field.name) >= 0;
      level = isRank ? levelOf(field.name) : level + 1 / (fields.length + 1);
      return { ...field, isRank, level };
    })
    .sort((a, b) => a.level - b.level);
}

/** `#id` on a line of its own, indented below a key that takes a selector. `#next: a` is a key turned off. */
const SELECTOR_BELOW_KEY =
  /^( *(?:- +)?)(?:each|follow|next|labelled|names): *(?:[^\s"'#|>].*)?\n( *)(#[^\s#](?:(?!: ).)*)$/gm;

/** `#id` after a key or an unquoted value. A real comment has a space after its `#`. */
function findSelectorAsComment(text: string): { line: number; text: string } | undefined {
  let line = 1;
  let before = '';
  for (const token of new Lexer().lex(text)) {
    if (/^#[^\s#]/.test(token) && /[^"'}\]]$/.test(before)) return { line, text: token.trim() };
    line += token.split('\n').length - 1;
    if (token.endsWith('\n')) before = '';
    else if (/[^\s\p{Cc}]/u.test(token)) before = token;
  }
  for (const { 1: beforeKey, 2: indent, 3: comment, index } of text.matchAll(SELECTOR_BELOW_KEY)) {
    if (indent!.length > beforeKey!.length) {
      return { line: text.slice(0, index).split('\n').length + 1, text: comment!.trim() };
    }
  }
  return undefined;
}
