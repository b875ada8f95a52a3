import { defineCommand } from '../lib/cli/command.ts';
import { choice, flag, integer, repeatable, text, withDefault } from '../lib/cli/options/kinds.ts';
import { readPageBatches } from '../lib/page/read.ts';
import { runFilter } from '../lib/run/filter.ts';
import { using } from '../lib/stages/stage.ts';
import words from '../lib/stages/words/stage.ts';
import { readStopWords } from '../lib/stages/words/stop-words.ts';

export default defineCommand({
  name: 'words',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads pages or documents and writes each distinct word of their visible text, in lower case,
    with its count and the number of documents that have it. It also adds up its own output. It counts on every core, holds the distinct words in
    memory, and writes when the input ends or a signal stops it.`,
  examples: [
    'fetch-polite https://example.org/ | words --plain',
    'words --sort count --min-length 4 --stop-words english.txt corpus.ndjson',
  ],
  mainField: 'word',
  options: {
    sort: withDefault('word', choice(['word', 'count'], 'Order by word, or put the most frequent first.')),
    minLength: integer('Only words of at least N characters.', 1),
    minCount: integer('Only words that occur at least N times.', 1),
    stopWords: repeatable('FILE', 'Leave out the words in this file. Can be repeated.', String),
    numbers: flag('Also count numbers.'),
    ngrams: integer('Count runs of N words, inside sentences.', 1),
    keepCase: flag('Keep capitals, so that `Morgen` and `morgen` are two words.'),
    keepHyphens: flag('Take words with a hyphen between them as one.'),
    by: text('FIELD', 'Count apart for each value of this field, such as `lang`.'),
  },
  async run(context) {
    const options = { ...context.options, stopWords: await readStopWords(context.options.stopWords) };
    await runFilter(readPageBatches(context.operands, context), [using(words, options)], context);
  },
});
