/** Records to lines of NDJSON, CSV, TSV or plain text. */
import { quote } from '../../base/errors.ts';
import { isOurField } from '../fields.ts';
import { guardedCell } from '../formula.ts';
import { isNumberName, jsonOf, setOrder } from '../order.ts';
import { isObject, isFailure, type JsonRecord } from '../types.ts';

export const FORMATS = ['ndjson', 'csv', 'tsv', 'plain'] as const;
export type Format = (typeof FORMATS)[number];

export interface Encoding {
  format: Format;
  mainField: string;
  /** The fields to write, in order. A table needs them. */
  fields?: string[];
}

export interface Encoder {
  header: string;
  /** A record's line with its line break, or nothing for a record that the format leaves out. */
  encode: (record: JsonRecord) => string;
}

export function isTable(format: Format): boolean {
  return format === 'csv' || format === 'tsv';
}

/** The fields that will be written, so that a stage can skip the work for others; undefined means all. */
export function wantedFields({ format, mainField, fields }: Encoding): string[] | undefined {
  return fields ?? (format === 'plain' ? [mainField] : undefined);
}

/** `warn` is told of a field that is left out only because a record spells it in another case. */
export async function createEncoder(encoding: Encoding, warn?: (message: string) => void): Promise<Encoder> {
  const { header, encode } = await encoderFor(encoding);
  const unwarned = new Set(warn && encoding.fields?.filter(isOurField));
  if (unwarned.size === 0) return { header, encode };
  return {
    header,
    encode(record) {
      for (const name of unwarned) {
        const other = record[name] === undefined && otherSpelling(record, name);
        if (!other || encoding.fields!.includes(other)) continue;
        warn!(`--fields names ${quote(name)}, which is not the input's ${quote(other)}`);
        unwarned.delete(name);
      }
      return encode(record);
    },
  };
}

async function encoderFor(encoding: Encoding): Promise<Encoder> {
  const fields = wantedFields(encoding);
  if (encoding.format === 'plain') return { header: '', encode: (record) => plainLine(record, fields!) };
  if (encoding.format === 'ndjson') {
    const pick = fields?.some(isNumberName)
      ? (record: JsonRecord): JsonRecord => setOrder(pickFields(record, fields), fields)
      : (record: JsonRecord): JsonRecord => (fields ? pickFields(record, fields) : record);
    return { header: '', encode: (record) => `${jsonOf(pick(record))}\n` };
  }
  const { stringify } = await import('csv-stringify/sync');
  const row = (cells: unknown[]): string =>
    encoding.format === 'csv'
      ? stringify([cells.map(csvCell)], { quoted_match: /[\r;]|^[\s#]|\s$/ })
      : `${cells.map(tsvCell).join('\t')}\n`;
  return {
    header: row(fields!),
    encode: (record) => row(fields!.map((field) => fieldOf(record, field, fields))),
  };
}

function otherSpelling(record: JsonRecord, name: string): string | undefined {
  for (const other in record) {
    if (other.length === name.length && other !== name && other.toLowerCase() === name.toLowerCase())
      return other;
  }
  return undefined;
}

/** A field by its name, in any case if it is a user's, or by a path with dots such as `error.code`. */
export function fieldOf(record: JsonRecord, name: string, named: readonly string[] = []): unknown {
  if (Object.hasOwn(record, name)) return record[name];
  if (!name.includes('.')) {
    // A user's `Date` must not fill the gaps in our `date`, nor one of the `named` columns those in another.
    const other = !isOurField(name) && otherSpelling(record, name);
    return other && !named.includes(other) ? record[other] : undefined;
  }
  let value: unknown = record;
  for (const step of name.split('.')) {
    if (!isObject(value) || !Object.hasOwn(value, step)) return undefined;
    value = value[step];
  }
  return value;
}

export function pickFields(record: JsonRecord, fields: string[]): JsonRecord {
  const picked: JsonRecord = {};
  for (const field of fields) picked[field] = fieldOf(record, field, fields);
  if (isFailure(record)) picked.error = record.error;
  return picked;
}

function plainLine(record: JsonRecord, fields: string[]): string {
  const values = fields.map((field) => fieldOf(record, field, fields));
  if (values.every((value) => value === undefined)) return '';
  return `${values.map((value) => oneLine(asText(value))).join('\t')}\n`;
}

function asText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function oneLine(text: string): string {
  return text.replace(/[\t\r\n]+/g, ' ');
}

/** Any reader takes a quote at the start of a cell for quoting, and could then find a formula or swallow rows. */
function tsvCell(value: unknown): string {
  const text = oneLine(guardedCell(asText(value)));
  return /^\s*"/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvCell(value: unknown): string {
  return guardedCell(asText(value));
}

/** What a file begins with, before its header. Excel takes CSV without a byte order mark for a legacy encoding. */
export function fileStart({ format }: Encoding): string {
  return format === 'csv' ? '\ufeff' : '';
}
