import { defineCommand } from '../lib/cli/command.ts';
import { choice, flag, integer, repeatable, withDefault } from '../lib/cli/options/kinds.ts';
import { readStopWords } from '../lib/stages/words/stop-words.ts';
import { countWordsInFiles, wordList } from '../lib/stages/words/index.ts';

export default defineCommand({
  name: 'words',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads pages or documents and writes each distinct word of their visible text, in lower case,
    with its count. It also adds up its own output. It counts on every core, holds the distinct words in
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
  },
  async run(context) {
    const { options, operands, output, report } = context;
    const stopWords = await readStopWords(options.stopWords);
    const { table, pdfs } = await countWordsInFiles(operands, context);
    if (pdfs > 0) report.warn(`${pdfs} PDF not counted; put extract before words`);
    for (const batch of wordList(table, { ...options, stopWords })) await output.write(batch);
  },
});
