/** Looks at how a file begins, to read it as lines or to say what else it is. */
import { InputError } from '../../base/errors.ts';
import { asUtf8, peek, type Input } from './input.ts';
import { NOT_UTF8 } from './lines.ts';

const [NEWLINE, RETURN] = [0x0a, 0x0d];
const HEAD_BYTES = 1 << 16;

export const JSON_ARRAY = "a JSON array, not one item a line; convert it with jq -c '.[]'";

/** What people give in the place of lines, by its first bytes. */
const OTHER_FORMS: [start: RegExp, advice: string][] = [
  // eslint-disable-next-line no-control-regex
  [/^(?:PK\x03\x04|\xd0\xcf\x11\xe0)/, 'a spreadsheet or a zip file, not text; save it as CSV in UTF-8'],
  [/^(?:[^\0]\0){4}|^(?:\0[^\0]){4}/, NOT_UTF8],
  [/^\{\\rtf/, 'rich text; save it as plain text'],
  [/^\s*\[\s*[\n{]/, JSON_ARRAY],
  [/^\s*\{\s*\n\s*"/, 'JSON spread over many lines, not one record a line; convert it with jq -c .'],
];

/** Any text, as UTF-8 with LF or CRLF. */
export function asText({ name, chunks }: Input): Input {
  return { name, chunks: withNewlines(asUtf8(chunks), () => {}) };
}

/** The same for records or a list. A file in another form is refused once, and not line by line. */
export function asRecordText({ name, chunks }: Input): Input {
  function refuseOtherForms(start: string): void {
    const advice = OTHER_FORMS.find(([form]) => form.test(start))?.[1];
    if (advice) throw new InputError(`${name ?? 'stdin'}: ${advice}`);
  }
  return { name, chunks: withNewlines(asUtf8(chunks), refuseOtherForms) };
}

/** Excel's "Macintosh" formats end lines with CR alone, and the first line's end tells. */
async function* withNewlines(
  source: AsyncIterable<Buffer>,
  checkStart: (start: string) => void,
): AsyncGenerator<Buffer, void> {
  const startOf = (bytes: Buffer): string => bytes.toString('latin1', 0, HEAD_BYTES);
  const [head, chunks] = await peek(
    source,
    (bytes) => bytes.length >= HEAD_BYTES || /\n|\r[^\r]/.test(startOf(bytes)),
  );
  checkStart(startOf(head));
  yield* /^[^\r\n]*\r+[^\r\n]/.test(startOf(head)) ? returnsAsNewlines(chunks) : chunks;
}

async function* returnsAsNewlines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  for await (const chunk of chunks) {
    for (let at = chunk.indexOf(RETURN); at >= 0; at = chunk.indexOf(RETURN, at)) chunk[at] = NEWLINE;
    yield chunk;
  }
}
