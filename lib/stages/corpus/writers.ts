/** Puts documents into a folder, or into one vertical file. */
import { appendFileSync, mkdirSync, opendirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, quote, reasonOf } from '../../base/errors.ts';
import { withFields } from '../../records/fields.ts';
import type { JsonRecord } from '../../records/types.ts';
import { TableSpool } from '../../records/write/table-spool.ts';
import { FingerprintSet } from '../../text/fingerprint-set.ts';
import { FINGERPRINT_LENGTH, fingerprintText } from '../../text/fingerprint.ts';
import { metadataText } from './document.ts';
import type { CorpusItem, TextForm } from './stage.ts';
import { Target } from './target.ts';
import { docTag } from './vertical.ts';

export interface CorpusWriter extends Disposable {
  write(items: CorpusItem[]): Promise<void> | void;
  /** Called only if the input came to its end. */
  finish(documents: number, warn: (message: string) => void): Promise<void> | void;
}

const EXTENSIONS = { text: '.txt', markdown: '.md', tei: '.xml' };

/** The second document with a name gets `-2` after it, and so on. */
class Names {
  private readonly given = new FingerprintSet();
  private readonly repeats = new Map<string, number>();
  private readonly print = new Int32Array(FINGERPRINT_LENGTH);

  next(name: string): string {
    if (this.add(name)) return name;
    const number = (this.repeats.get(name) ?? 1) + 1;
    this.repeats.set(name, number);
    return this.next(`${name}-${number}`);
  }

  /** Tells whether it is new. */
  add(name: string): boolean {
    fingerprintText(name, this.print, 0);
    return this.given.add(this.print, 0);
  }
}

/** With the name first, and a field of the user's that is called the same moved aside. */
const named = (field: string, name: string, metadata: JsonRecord): JsonRecord => ({
  [field]: name,
  ...withFields(metadata, { [field]: name }),
});

/** Gives the text of a vertical file, batch by batch. */
export function verticalText(): (items: CorpusItem[]) => string {
  const names = new Names();
  return (items) =>
    items
      .map(
        ({ name, metadata, content }) =>
          `${docTag(named('id', names.next(name), metadata))}${content}</doc>\n`,
      )
      .join('');
}

export async function openWriter(form: TextForm, path: string): Promise<CorpusWriter> {
  if (form !== 'vertical') return openFolder(path, EXTENSIONS[form]);
  const target = await Target.open(path, '<doc id="');
  const textOf = verticalText();
  writeFileSync(target.part, '');
  return {
    write: (items) => appendFileSync(target.part, textOf(items)),
    finish: (documents) => target.commit(documents),
    [Symbol.dispose]: () => target[Symbol.dispose](),
  };
}

async function openFolder(folder: string, extension: string): Promise<CorpusWriter> {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot make the folder ${quote(folder, 200)}: ${reasonOf(error)}`);
  }
  const table = await Target.open(join(folder, 'metadata.csv'), 'file,');
  const spool = new TableSpool(folder);
  const names = new Names();
  const part = join(folder, '.document.part');
  return {
    write(items) {
      const rows = items.map(({ name, metadata, content }) => {
        const file = names.next(name) + extension;
        writeFileSync(part, content);
        renameSync(part, join(folder, file));
        const cells = Object.entries(metadata).map(([field, value]) => [
          field,
          Array.isArray(value) ? metadataText(value) : value,
        ]);
        return `${JSON.stringify(named('file', file, Object.fromEntries(cells) as JsonRecord))}\n`;
      });
      spool.add(rows.join(''));
    },
    async finish(documents, warn) {
      writeFileSync(table.part, '');
      for await (const lines of spool.table({ format: 'csv', mainField: 'file', fields: ['file', 'url'] })) {
        appendFileSync(table.part, lines);
      }
      table.commit(documents);
      let others = 0;
      using entries = opendirSync(folder);
      for (let entry; (entry = entries.readSync());) {
        if (entry.name.endsWith(extension) && names.add(entry.name.slice(0, -extension.length).normalize()))
          others++;
      }
      if (others > 0)
        warn(
          `${quote(folder, 200)} also has ${others} ${extension} that metadata.csv does not list; none was removed`,
        );
    },
    [Symbol.dispose]() {
      rmSync(part, { force: true });
      spool[Symbol.dispose]();
      table[Symbol.dispose]();
    },
  };
}
