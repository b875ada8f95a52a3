/** Word lists from pages and documents. */
import { quote, UsageError } from '../../base/errors.ts';
import { isPacked } from '../../page/content-type.ts';
import type { Page } from '../../page/page.ts';
import { isEmpty } from '../../records/fields.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import { fieldOf } from '../../records/write/encode.ts';
import type { Stage, Step } from '../stage.ts';
import { WordCounter, type Counts } from './counter.ts';
import { wordList, type WordOptions } from './list.ts';

interface WordTally {
  counts: Counts;
  /** How many PDFs and office files were passed over. */
  pdfs: number;
  /** Whether any record had the field of `by`, if any was counted. */
  hasGroups?: boolean;
}

const MAX_NGRAMS = 10;

export default {
  name: 'words',
  create(options, { onBadInput }) {
    const { ngrams = 1, by } = options;
    if (!Number.isInteger(ngrams) || ngrams < 1 || ngrams > MAX_NGRAMS)
      throw new UsageError(`--ngrams takes a number from 1 to ${MAX_NGRAMS}`);
    if (['word', 'count', 'documents'].includes(by!)) throw new UsageError(`--by cannot be ${quote(by!)}`);
    let counter = new WordCounter(options);
    let pdfs = 0;
    let hasGroups: boolean | undefined;

    /** As JSON. A record with a list, such as `tags`, counts for each of its items. */
    function groupsOf(record: JsonRecord): string[] {
      if (by === undefined) return [''];
      const value = fieldOf(record, by);
      hasGroups ||= value !== undefined;
      const values = isEmpty(value) ? [null] : [value].flat();
      return [...new Set(values.map((item) => JSON.stringify(item)))];
    }

    function addText(text: string, record: JsonRecord): void {
      for (const group of groupsOf(record)) counter.addDocument(text, group);
    }

    function addListed(word: string, record: JsonRecord): void {
      const { count, documents } = record;
      const words = ngrams > 1 ? word.split(' ') : [word];
      if (!Number.isFinite(count)) onBadInput(`the count of ${quote(word)} is not a number`);
      else if (documents !== undefined && documents !== (documents as number) >>> 0)
        onBadInput(`the documents of ${quote(word)} are not a whole number`);
      else if (words.length !== ngrams) onBadInput(`${quote(word)} is not ${ngrams} words`);
      else for (const group of groupsOf(record)) counter.addEntry(words, group, count as number, documents);
    }

    function countPage(page: Page): void {
      const { record } = page;
      if (page.kind === 'html') addText(page.scanWithText().text, record);
      else if (page.kind === 'text') addText(record.body!, record);
      else if (typeof record.text === 'string') addText(record.text, record);
      else if (isPacked(page.kind)) pdfs++;
      else if (typeof record.word === 'string' && record.count !== undefined) addListed(record.word, record);
    }

    const isCounted = ({ record }: Page): boolean => !isFailure(record) && record.skip !== true;
    const step: Step<WordTally> = () => [];
    step.prepare = (page) => isCounted(page) && page.kind === 'html' && page.scanWithText();
    step.count = (page) => isCounted(page) && countPage(page);
    step.tally = () => {
      const tally = { counts: counter.counts(), pdfs, hasGroups };
      [counter, pdfs] = [new WordCounter(options), 0];
      return tally;
    };
    step.absorb = (tally) => {
      counter.absorb(tally.counts);
      pdfs += tally.pdfs;
      hasGroups ||= tally.hasGroups ?? hasGroups;
    };
    step.finish = ({ warn }) => {
      if (pdfs > 0) warn(`${pdfs} PDF or office file not counted; put extract before words`);
      if (hasGroups === false) warn(`no record has the field ${quote(by!)}`);
      return wordList(counter, options);
    };
    return step;
  },
} satisfies Stage<WordOptions, WordTally>;
