/** Just enough of a tree for the protocols that answer in XML. */
import { escapeUTF8 } from 'entities/escape';
import { Parser } from 'htmlparser2';
import type { ApiReply } from './types.ts';
import { explain, fail } from './reply.ts';

export interface XmlElement {
  /** Without its namespace prefix. */
  name: string;
  attributes: Record<string, string>;
  parent?: XmlElement;
  children: XmlElement[];
  /** The text directly inside it. */
  text: string;
  /** Where it lies in the document, tags included. */
  start: number;
  end: number;
}

/** The root of the answer, which must have this name and be closed: a cut document looks like a last page. */
export function xmlOf(reply: ApiReply, rootName: string): XmlElement {
  const element = (name: string, attributes = {}, start = 0): XmlElement => {
    return { name: name.slice(name.indexOf(':') + 1), attributes, children: [], text: '', start, end: start };
  };
  const open = [element('')];
  let isWhole = false;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const child = element(name, attributes, parser.startIndex);
        (child.parent = open.at(-1)!).children.push(child);
        open.push(child);
      },
      ontext: (text) => (open.at(-1)!.text += text),
      onclosetag(_, isImplied) {
        open.pop()!.end = parser.endIndex + 1;
        if (open.length === 1 && !isImplied) isWhole = true;
      },
    },
    { xmlMode: true },
  );
  parser.end(reply.text);
  const root = child(open[0], rootName);
  if (!root) fail('api_error', `the answer is not ${rootName}: ${explain(reply)}`);
  return isWhole ? root : fail('bad_response', 'the answer is unfinished XML');
}

/**
 * An element as a document of its own, with the declarations of namespaces that it inherits and uses. The default
 * namespace of the `envelope` is left behind.
 */
export function sourceOf(element: XmlElement, document: string, envelope: string): string {
  const source = document.slice(element.start, element.end);
  let inherited: Record<string, string> = {};
  for (let above = element.parent; above; above = above.parent)
    inherited = { ...above.attributes, ...inherited };
  const declarations = Object.entries(inherited)
    .filter(([name, uri]) =>
      name === 'xmlns' ? uri !== envelope : name.startsWith('xmlns:') && source.includes(`${name.slice(6)}:`),
    )
    .filter(([name]) => !Object.hasOwn(element.attributes, name))
    .map(([name, uri]) => ` ${name}="${escapeUTF8(uri)}"`);
  return source.replace(/^<[^\s/>]+/, (tag) => tag + declarations.join(''));
}

export function child(parent: XmlElement | undefined, name: string): XmlElement | undefined {
  return parent?.children.find((element) => element.name === name);
}

export function children(parent: XmlElement | undefined, name: string): XmlElement[] {
  return parent?.children.filter((element) => element.name === name) ?? [];
}

/** The texts of an element's children, by their names. */
export function textsByName(parent: XmlElement | undefined): Record<string, string[]> {
  const texts = new Map<string, string[]>();
  for (const { name, text } of parent?.children ?? [])
    if (text.trim()) texts.getOrInsert(name, []).push(text.trim());
  return Object.fromEntries(texts);
}
