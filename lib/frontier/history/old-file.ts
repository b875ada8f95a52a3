/** Works out which lines are which page in a file that was begun before the frontier noted that, or their text. */
import { parseOwn } from '../../records/exact-json.ts';
import type { UrlRecord } from '../../records/types.ts';
import { wantedFields, type Encoding } from '../../records/write/encode.ts';
import type { OutFile } from '../../store/out-file.ts';
import { keyOf, noteOf } from '../entry.ts';
import type { FrontierStore, Note, Row } from '../store.ts';
import { textIn } from '../visit.ts';
import { sampleOf } from '../wording.ts';
import { recordsIn } from './lines.ts';

const BATCH_SIZE = 1000;

/** What stands for the page of lines that name no URL. */
export const unnamedPage = (file: number): string => file.toString(16).padStart(16, '0');

export const namesUrl = (encoding: Encoding): boolean => wantedFields(encoding)?.includes('url') ?? true;

/** With `hasRows`, the lines of one URL that follow each other are one visit's, unless their times differ. */
export async function indexOldFile(
  out: OutFile,
  file: number,
  store: FrontierStore,
  encoding: Encoding,
  hasRows: boolean,
): Promise<void> {
  let position = Math.min(Buffer.byteLength(out.header), out.mark.length);
  if (!namesUrl(encoding)) {
    const added = [{ file, position, length: out.mark.length - position, page: unnamedPage(file) }];
    return void (await store.commit({ ledger: { added } }));
  }
  const visits: { key: string; time: unknown; position: number; length: number; text?: Note }[] = [];
  async function save(batch: typeof visits): Promise<void> {
    const pages = new Map<string, string>();
    const texts = new Map(batch.map(({ key, text }) => [key, text]));
    const amended: Row[] = [];
    for (const row of await store.find([...texts.keys()])) {
      const [note, text] = [noteOf(row), texts.get(row.key)];
      if (text && note.digest && !note.content)
        amended.push({ ...row, note: JSON.stringify({ ...note, ...text }) });
      const url = note.final_url;
      if (url && row.state !== 'alias') pages.set(row.key, keyOf(url, parseOwn<UrlRecord>(row.record)));
    }
    const added = batch.map(({ key, position, length }) => ({
      file,
      position,
      length,
      page: pages.get(key) ?? key,
    }));
    await store.commit({ ledger: { added, amended } });
  }
  const read = await readerFor(encoding);
  for (const line of recordsIn(out.blocksFrom(position), encoding.format)) {
    const record = read(line.toString());
    const { url, layer, fetched_at: time } = record;
    const key = keyOf(String(url), { layer });
    const last = visits.at(-1);
    if (hasRows && last?.key === key && last.time === time) last.length += line.length;
    else visits.push({ key, time, position, length: line.length, text: noteOnText(record) });
    position += line.length;
    if (visits.length > BATCH_SIZE) await save(visits.splice(0, BATCH_SIZE));
  }
  await save(visits);
  await store.ledger.endSuperseded(file);
}

/** By this a revisit tells whether a page has lost its text to a notice. */
function noteOnText(record: UrlRecord): Note | undefined {
  const text = textIn(record);
  return text === undefined ? undefined : { sample: sampleOf(text), length: text.length };
}

async function readerFor(encoding: Encoding): Promise<(line: string) => UrlRecord> {
  if (encoding.format === 'ndjson') return parseOwn<UrlRecord>;
  const { parse } = await import('csv-parse/sync');
  const fields = wantedFields(encoding)!;
  return (line) => {
    const cells = encoding.format === 'csv' ? (parse(line)[0] ?? []) : line.slice(0, -1).split('\t');
    return Object.fromEntries(fields.map((name, index) => [name, cells[index] || undefined])) as UrlRecord;
  };
}
