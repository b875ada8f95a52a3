/** The type of a Parquet column, as the narrowest that holds all of its values. */
import type { ParquetWriter } from 'hyparquet-writer';
import { isWhole } from '../../records/exact-json.ts';
import { namesOf } from '../../records/order.ts';
import type { JsonRecord } from '../../records/types.ts';

type Element = ParquetWriter['schema'][number];
/** `long` is a whole number that a double would round. */
type Scalar = 'boolean' | 'integer' | 'long' | 'double' | 'date' | 'time' | 'text';
export type Fields = Map<string, Type>;
/** Undefined while there has been no value. */
export type Type = Scalar | { items: Type } | Fields | undefined;

/** An object with more names than this is a map, such as of headers, and is kept as JSON text. So is one too deep. */
const [MAX_FIELDS, MAX_DEPTH] = [32, 6];

const ELEMENTS: Record<Scalar, Omit<Element, 'name'>> = {
  boolean: { type: 'BOOLEAN' },
  integer: { type: 'INT64' },
  long: { type: 'INT64' },
  double: { type: 'DOUBLE' },
  date: { type: 'INT32', converted_type: 'DATE' },
  time: { type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' },
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
};

function scalarOf(value: unknown): Scalar {
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'double';
  if (JSON.isRawJSON(value)) {
    const { rawJSON: digits } = value;
    return isWhole(digits) && digits.length <= 20 && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits)
      ? 'long'
      : 'text';
  }
  const [text, time] = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(?:\.\d{3})?Z)?$/.exec(value as string) ?? [];
  // Date takes 30 February for a day in March.
  const isReal =
    text !== undefined && (new Date(text).toJSON() as string | null)?.startsWith(text.slice(0, 19));
  return !isReal ? 'text' : time ? 'time' : 'date';
}

/** A type that holds `value` too. It may be `type` itself, changed. */
export function widened(type: Type, value: unknown, depth = 0): Type {
  if (value === null || value === undefined || type === 'text') return type;
  if (typeof value !== 'object' || JSON.isRawJSON(value)) {
    const scalar = scalarOf(value);
    if (type === undefined || type === scalar) return scalar;
    const other = type === 'integer' ? scalar : scalar === 'integer' ? type : undefined;
    return other === 'long' || other === 'double' ? other : 'text';
  }
  if (typeof type === 'string' || depth === MAX_DEPTH) return 'text';
  if (Array.isArray(value)) {
    if (type instanceof Map) return 'text';
    return { items: value.reduce((items: Type, item) => widened(items, item, depth + 1), type?.items) };
  }
  const fields = type ?? new Map<string, Type>();
  if (!(fields instanceof Map)) return 'text';
  widenFields(fields, value as JsonRecord, depth + 1);
  return fields.size > MAX_FIELDS ? 'text' : fields;
}

export function widenFields(fields: Fields, record: JsonRecord, depth = 0): void {
  for (const name of namesOf(record)) fields.set(name, widened(fields.get(name), record[name], depth));
}

/** Parquet has no column without a type, and no group without a field. */
const settled = (type: Type): NonNullable<Type> =>
  type === undefined || (type instanceof Map && type.size === 0) ? 'text' : type;

export function schemaOf(name: string, given: Type): Element[] {
  const type = settled(given);
  const element = { name, repetition_type: 'OPTIONAL' } as const;
  if (typeof type === 'string') return [{ ...element, ...ELEMENTS[type] }];
  if (type instanceof Map)
    return [{ ...element, num_children: type.size }, ...[...type].flatMap((field) => schemaOf(...field))];
  return [
    { ...element, converted_type: 'LIST', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    ...schemaOf('element', type.items),
  ];
}

/** A value as the writer takes it for that type. */
export function converted(value: unknown, given: Type): unknown {
  const type = settled(given);
  if (value === null || value === undefined) return null;
  if (type === 'text') return typeof value === 'string' ? value : JSON.stringify(value);
  if (type === 'integer' || type === 'long')
    return BigInt(JSON.isRawJSON(value) ? value.rawJSON : (value as number));
  if (type === 'date' || type === 'time') return new Date(value as string);
  if (typeof type === 'string') return value;
  if (!(type instanceof Map)) return (value as unknown[]).map((item) => converted(item, type.items));
  return Object.fromEntries(
    [...type].map(([name, inner]) => [name, converted(ownField(value as JsonRecord, name), inner)]),
  );
}

export const ownField = (record: JsonRecord, name: string): unknown =>
  Object.hasOwn(record, name) ? record[name] : undefined;
