/** Tells the `depth` and `layer` of a link from a user's columns of those names. */
import { isEmpty, usersFields, withFields } from './fields.ts';
import type { JsonRecord, UrlRecord } from './types.ts';

/** A user's own `parent`, such as a taxon's, does not make a link. */
export function isLinkRecord({ parent, anchor }: JsonRecord): boolean {
  return Boolean(parent) && (anchor !== undefined || (typeof parent === 'string' && URL.canParse(parent)));
}

const isBare = (record: JsonRecord): boolean => Object.keys(usersFields(record)).length === 0;

/** How many links lie between the record and a start URL. */
export function depthOf(record: UrlRecord): number {
  const depth = typeof record.depth === 'object' ? 0 : Number(record.depth);
  if (!(depth > 0 && Number.isInteger(depth))) return 0;
  // `--fields` may have left no other sign of a link. Text beside a user's columns is from the user's table.
  return record.depth === depth || isLinkRecord(record) || isBare(record) ? depth : 0;
}

/** The fields that pass from a page to its links, whose own depth takes the place of a user's. */
export function inheritedFields(record: UrlRecord): JsonRecord {
  const fields = usersFields(record);
  return depthOf(record) > 0 ? fields : withUsersDepth(fields, record);
}

/** A start URL of a crawl. Only a spec has layers, so without one a `layer` is the user's. */
export function asStart(record: UrlRecord, hasLayers: boolean): UrlRecord {
  if (isLinkRecord(record)) return { ...record, depth: depthOf(record) };
  const start = { ...withUsersDepth(record, record), depth: 0 };
  return hasLayers || record.layer === undefined ? start : withFields(start, { layer: undefined });
}

function withUsersDepth<Fields extends JsonRecord>(fields: Fields, { depth, parent }: JsonRecord): Fields {
  // These are how a crawl marks its start URLs, in JSON and in a table.
  const isOurs = depth === 0 || (depth === '0' && parent === '');
  return isOurs || isEmpty(depth) ? fields : withFields(fields, { input_depth: depth });
}

/** Says once for each name where a value that may be a user's is read as ours. */
export function createDoubter(
  names: readonly ('depth' | 'layer')[],
  warn: (message: string) => void,
): (record: UrlRecord) => void {
  const unsaid = new Set(names);
  return (record) => {
    for (const name of unsaid) {
      if (isEmpty(record[name]) || isLinkRecord(record)) continue;
      if (name === 'depth' ? depthOf(record) === 0 : typeof record.layer === 'number' && isBare(record))
        continue;
      unsaid.delete(name);
      const meaning = name === 'depth' ? 'the number of links from a start URL' : 'the layer of a spec';
      warn(`"${name}" in the input is read as ${meaning}; if the field is your own, rename it`);
    }
  };
}
