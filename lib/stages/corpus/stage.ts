/** Each document as the content of a file, or as its part of a vertical file. */
import { quote } from '../../base/errors.ts';
import { blocksToMarkdown } from '../../html/blocks/markdown.ts';
import { Page } from '../../page/page.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import type { TokenStyle } from '../../text/tokens.ts';
import type { Stage } from '../stage.ts';
import { blocksOf, metadataOf, nameOf } from './document.ts';
import { teiOf } from './tei.ts';
import { verticalWriter } from './vertical.ts';

export type TextForm = 'text' | 'markdown' | 'tei' | 'vertical';

export interface FormOptions extends TokenStyle {
  as: TextForm;
  /** The fields to keep as metadata. Undefined means all. */
  fields?: string[];
}

export type CorpusItem = { url: string; name: string; metadata: JsonRecord; content: string };

export default {
  name: 'corpus',
  create(options, { onBadInput }) {
    const vertical = verticalWriter(options);
    const forms: Record<TextForm, (record: JsonRecord, text: string, metadata: JsonRecord) => string> = {
      text: (_, text) => (text.endsWith('\n') ? text : `${text}\n`),
      markdown(record, text, metadata) {
        const { markdown = blocksToMarkdown(blocksOf(record, text)) } = record as { markdown?: string };
        return `${frontMatter(metadata)}\n${markdown}\n`;
      },
      tei: (record, text, metadata) => teiOf(metadata, blocksOf(record, text)),
      vertical: (record, text) => vertical(blocksOf(record, text)),
    };
    return ({ record, kind }) => {
      if (isFailure(record) || record.skip === true) return [];
      const text = record.text ?? (options.as === 'markdown' ? record.markdown : undefined);
      if (typeof text !== 'string') {
        onBadInput(
          `${quote(record.url ?? 'a record', 200)} has no text${kind ? '; put extract before to-corpus' : ''}`,
        );
        return [];
      }
      const metadata = metadataOf(record, options.fields);
      const content = forms[options.as](record, text, metadata);
      return [
        new Page({ url: record.url, name: nameOf(record, text), metadata, content } satisfies CorpusItem),
      ];
    };
  },
} satisfies Stage<FormOptions>;

/** JSON is YAML too, once the characters that only YAML minds are escaped. */
function frontMatter(metadata: JsonRecord): string {
  const json = (value: unknown): string =>
    JSON.stringify(value).replace(
      /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  const key = (name: string): string =>
    /^(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z]\w*$/i.test(name) ? name : json(name);
  return `---\n${Object.entries(metadata)
    .map(([name, value]) => `${key(name)}: ${json(value)}\n`)
    .join('')}---\n`;
}
