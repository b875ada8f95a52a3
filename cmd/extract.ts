import { defineCommand } from '../lib/cli/command.ts';
import { extractOptions } from '../lib/cli/extract-options.ts';
import { filterPages } from '../lib/cli/filter-pages.ts';
import { extractTask } from '../lib/stages/extract-task.ts';

export default defineCommand({
  name: 'extract',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads pages and writes a document for each: its title and text. Failures are passed on.
    It streams, in input order, on every core.`,
  examples: [
    'fetch-polite https://example.org/ | extract --fields url,title,text',
    'extract --plain saved.html',
  ],
  mainField: 'text',
  writesFailures: true,
  options: extractOptions,
  async run(context) {
    await filterPages(context, 'extract', extractTask, context.options);
  },
});
