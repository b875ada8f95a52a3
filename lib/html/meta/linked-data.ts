/** The schema.org facts that a page's JSON-LD gives about the page itself. */

import { parseIdsAsText } from '../../records/exact-json.ts';

export interface LinkedData {
  authors: string[];
  /** Every name that is said to be a person's. */
  people: Set<string>;
  dates: string[];
  changes: string[];
  /** The names of the site. */
  sites: string[];
  keywords: string[];
  descriptions: string[];
}

type Thing = Record<string, unknown>;

/** The kinds of thing that are a page's own content, best first. A review or a listed item is not. */
const OWN_TYPES = [
  /(?:Article|Posting|Report|Recipe|Question|HowTo|Thesis|Dataset)$/,
  /Page$/,
  /^(?:Video|Audio)Object$|Episode$|^(?:Blog|CreativeWork)$/,
];

export function linkedDataOf(scripts: string[]): LinkedData {
  const things = scripts
    .flatMap((script) => thingsIn(parseEmbeddedJson(script)))
    .flatMap((thing) => [thing, ...thingsIn(thing['@graph'])])
    .flatMap((thing) => [thing, ...thingsIn(thing.mainEntity)]);
  const own = OWN_TYPES.flatMap((type) =>
    things.filter((thing) => textsIn(thing['@type']).some((name) => type.test(name))),
  );
  const names = new Map(
    things.filter(({ name }) => name).map((thing) => [thing['@id'], textsIn(thing.name)]),
  );
  names.delete(undefined);
  const namesOf = (person: Thing): string[] =>
    (person.name === undefined || person.name === null ? names.get(person['@id']) : textsIn(person.name)) ??
    textsIn(textsIn([person.givenName, person.familyName].flat()).join(' '));
  /** Many authors can point to one long name, which is then taken once. */
  const namesIn = (value: unknown): string[] =>
    [...new Set([value].flat().map((person) => thingsIn(person).map(namesOf)[0] ?? textsIn(person)))].flat();
  const first = (read: (thing: Thing) => string[]): string[] =>
    own
      .values()
      .map(read)
      .find((values) => values.length > 0) ?? [];
  return {
    authors: first(({ author, creator }) => namesIn(author ?? creator)),
    people: new Set(
      [...things, ...own.flatMap(({ author }) => thingsIn(author))]
        .filter((thing) => textsIn(thing['@type']).some((type) => /^person$/i.test(type)))
        .flatMap(({ name }) => textsIn(name)),
    ),
    dates: first(({ datePublished, dateCreated, uploadDate }) =>
      textsIn([datePublished, dateCreated, uploadDate].flat()),
    ),
    changes: first(({ dateModified }) => textsIn(dateModified)),
    sites: things
      .filter((thing) => textsIn(thing['@type']).includes('WebSite'))
      .flatMap(({ name }) => textsIn(name)),
    keywords: first(({ keywords }) => textsIn(keywords)),
    descriptions: first(({ description }) => textsIn(description)),
  };
}

/** Each thing that the scripts describe, those of a `@graph` one by one. */
export function thingsDescribedBy(scripts: string[]): Thing[] {
  return scripts
    .flatMap((script) => thingsIn(parseEmbeddedJson(script)))
    .flatMap<Thing>(({ '@graph': graph, ...thing }) =>
      graph ? thingsIn(graph).map((part) => ({ '@context': thing['@context'], ...part })) : thing,
    );
}

/** Undefined for what is no JSON, or is nested too deep. */
export function parseEmbeddedJson(script: string): unknown {
  try {
    // Templates leave line breaks inside strings, and a comment, CDATA marks or a semicolon around the whole.
    const json = script.replace(/<!\[CDATA\[|\]\]>|[\t\r\n]/g, ' ');
    const end = Math.max(json.lastIndexOf('}'), json.lastIndexOf(']')) + 1;
    return parseIdsAsText(withoutLastCommas(json.slice(json.search(/[[{]/), end)));
  } catch {
    return undefined;
  }
}

/** A template's loop leaves one after the last item. Strings are matched too, so that the commas in them stay. */
function withoutLastCommas(json: string): string {
  return /, *[\]}]/.test(json) ? json.replace(/("(?:[^"\\]+|\\.)*"?)|,(?= *[\]}])/g, '$1') : json;
}

/** Any value in JSON-LD may be one or a list. */
function thingsIn(value: unknown): Thing[] {
  return [value].flat().filter((item): item is Thing => typeof item === 'object' && item !== null);
}

function textsIn(value: unknown): string[] {
  return [value].flat().filter((item): item is string => typeof item === 'string' && item !== '');
}
