/** The records as a program sees them. They name only real fields, so that a misspelt one does not compile. */
import type { Block } from '../html/blocks/blocks.ts';
import type { RecordRequest } from '../records/request.ts';
import * as Records from '../records/types.ts';

/** Without the index signature that lets our own code carry a user's fields along. */
export type Known<Open> = { [Name in keyof Open as string extends Name ? never : Name]: Open[Name] };

/** What any record may have in place of its content. */
export interface MaybeFailure {
  error?: Records.Failure;
  retry_at?: string;
}

export const isFailure = Records.isFailure as <Item extends object>(
  record: Item,
) => record is Item & { error: Records.Failure };

export interface UrlRecord extends Known<Records.UrlRecord> {
  anchor?: string;
  rel?: string;
  lastmod?: string;
  /** What to send in the place of a GET. */
  request?: RecordRequest;
}
export interface FormRecord extends MaybeFailure {
  url: string;
  /** A selector for it. */
  form: string;
  action: string;
  form_method: string;
  enctype?: string;
  controls: {
    name: string;
    type: string;
    value?: string;
    label?: string;
    checked?: boolean;
    disabled?: boolean;
    choices?: { value: string; label: string }[];
  }[];
}
export interface LinkRecord extends UrlRecord {
  anchor: string;
  depth: number;
}
export interface FailureRecord extends UrlRecord, Known<Records.FailureRecord> {}
export interface PageRecord extends UrlRecord, Omit<Known<Records.PageRecord>, 'links'>, MaybeFailure {
  links?: LinkRecord[];
}

export interface FileRecord extends Omit<PageRecord, 'body' | 'body_base64' | 'links'> {
  /** `dir` and the file's place in it. A failure has none. */
  path?: string;
  size?: number;
  sha256?: string;
  /** Whether this run downloaded it. */
  downloaded?: boolean;
}

export interface DocumentRecord extends Omit<
  PageRecord & Omit<Known<Records.DocumentRecord>, 'links'>,
  'body' | 'body_base64' | 'headers' | 'cookie_jar'
> {
  /** The day of the last change. */
  modified?: string;
  canonical?: string;
  doi?: string;
  pdf_url?: string;
  citation?: Record<string, string | string[]>;
  markdown?: string;
  /** These two come only when `fields` names them. */
  jsonld?: Records.JsonRecord[];
  microdata?: Records.JsonRecord[];
  blocks?: Block[];
  /** These three come from a spec. */
  rows?: Records.JsonRecord[];
  child_layer?: number;
  next?: string[];
  /** What the input had under the name of a field that we write. */
  [name: `input_${string}`]: unknown;
  /** What the page says, where the input had a fact of that name. */
  [name: `page_${string}`]: unknown;
}

/** `Ours`, and the fields of the program's own that `Input` had. */
export type Carrying<Input, Ours> = Ours &
  (Input extends object ? Omit<Input, keyof Ours | keyof PageRecord> : unknown);

/** The fields that these selectors give: `title=h1` a text or null, and `tags[]=a` a list. */
export type Selected<Selector extends string> = string extends Selector
  ? Records.JsonRecord
  : {
      [
        Each in Selector as Each extends `${infer Name}=${string}`
          ? Name extends `${infer List}[]`
            ? List
            : Name
          : never
      ]?: Each extends `${infer Name}=${string}`
        ? Name extends `${string}[]`
          ? ValueOf<Each>[]
          : ValueOf<Each> | null
        : never;
    };

type ValueOf<Selector> = Selector extends `${string}::number`
  ? number | null
  : Selector extends `${string}::date`
    ? string | null
    : Selector extends `${string}::json${string}`
      ? unknown
      : string;

/** A document with the selected fields in the place of those of the same name. */
export type Extracted<Input, Selector extends string> = [Selector] extends [never]
  ? Carrying<Input, DocumentRecord>
  : Carrying<Input, Without<DocumentRecord, keyof Known<Selected<Selector>>> & Selected<Selector>>;

/** Unlike Omit, this keeps the named fields of a type that has an index signature too. */
type Without<Type, Names> = { [Name in keyof Type as Exclude<Name, Names>]: Type[Name] };
