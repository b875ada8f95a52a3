/** Reads and fills in the text of a SPARQL query. */
import { InputError, quote, UsageError } from '../../../base/errors.ts';

const IRI_CHARACTER = String.raw`[^\0- <>"{}|^\x60\\]`;
const IRI = new RegExp(`^[a-z][a-z\\d+.-]*:${IRI_CHARACTER}*$`, 'i');
const NOT_CODE = new RegExp(
  String.raw`"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|<${IRI_CHARACTER}*>|#.*`,
  'g',
);

/** The query with comments blanked and strings and IRIs masked, so that a keyword found in it is one. */
function codeOf(query: string): string {
  return query.replace(NOT_CODE, (text) => (text[0] === '#' ? ' ' : '_').repeat(text.length));
}

export interface ValuesBlock {
  variable: string;
  /** The query with these terms in the block. */
  filledWith: (terms: string[]) => string;
}

/** The block `VALUES ?name {}`, which inputs are to fill. */
export function emptyValues(query: string): ValuesBlock | undefined {
  const blocks = [...codeOf(query).matchAll(/\bVALUES\s*(\([^()]*\)|[?$][\p{L}\p{N}_]+)\s*\{\s*\}/giu)];
  const [block] = blocks;
  if (!block) return undefined;
  const [variable, ...others] = block[1]!.match(/[\p{L}\p{N}_]+/gu) ?? [];
  if (!variable || others.length > 0 || blocks.length > 1) {
    throw new UsageError('inputs can fill one empty VALUES block, with one variable');
  }
  const [before, after] = [query.slice(0, block.index), query.slice(block.index + block[0].length)];
  return { variable, filledWith: (terms) => `${before}VALUES ?${variable} { ${terms.join(' ')} }${after}` };
}

export function checkPageable(query: string): void {
  const code = codeOf(query);
  const modifiers = code.slice(code.lastIndexOf('}'));
  const isOneOrderedSubquery =
    /^[^{]*\{[\s{]*SELECT\b/i.test(code) && /\bORDER\s+BY\b[^{}]*\}[\s}]*$/i.test(code);
  if (!/\bORDER\s+BY\b/i.test(modifiers) && !isOneOrderedSubquery)
    throw new UsageError('--page-size needs a query with ORDER BY, or pages would overlap');
  if (/(?<![?$\w])(?:LIMIT|OFFSET)\s+\d/i.test(modifiers)) {
    throw new UsageError('--page-size needs a query without LIMIT and OFFSET; use --limit');
  }
}

/** The query inside another that selects all of its rows. */
export function asSubquery(query: string): string {
  const at = codeOf(query).search(/(?<![\w:?$-])SELECT(?![\w:-])/i);
  return `${query.slice(0, at)}SELECT * WHERE { {\n${query.slice(at)}\n} }`;
}

export interface Term {
  /** As a query has it. */
  source: string;
  /** As a result has it. */
  value: string;
}

/** `kind` is `string`, `iri`, a language such as `@en`, or the start of an IRI. Unset, a URL is an IRI. */
export function termMaker(kind: string | undefined): (text: string) => Term {
  if (kind === undefined) return (text) => (/^<?https?:\/\//.test(text) ? iri(text) : literal(text));
  if (kind === 'string') return literal;
  if (kind === 'iri') return iri;
  if (/^@[a-z]+(?:-[a-z\d]+)*$/i.test(kind)) return (text) => literal(text, kind);
  if (IRI.test(kind) && !kind.endsWith(':')) return (text) => iri(kind + text);
  throw new UsageError(
    `--values-as: expected string, iri, @LANGUAGE or the start of an IRI, not ${quote(kind)}`,
  );
}

function iri(text: string): Term {
  const value = text.replace(/^<(.*)>$/, '$1');
  if (!IRI.test(value)) throw new InputError(`not an IRI: ${quote(text)}`);
  return { source: `<${value}>`, value };
}

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', u: '\\u0075', U: '\\u0055' };

/** An endpoint may expand `\u` before it looks for strings, so no `u` is left after a backslash. */
function literal(value: string, language = ''): Term {
  const escaped = value.replace(
    /["\\\n\r\t]|(?<=\\)u/gi,
    (character) => ESCAPES[character] ?? `\\${character}`,
  );
  return { source: `"${escaped}"${language}`, value };
}
