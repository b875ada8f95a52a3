import { defineCommand } from '../lib/cli/command.ts';
import { flag, repeatable, text } from '../lib/cli/options/kinds.ts';
import { readPageBatches } from '../lib/page/read.ts';
import { runFilter } from '../lib/run/filter.ts';
import forms from '../lib/stages/forms/stage.ts';
import { using } from '../lib/stages/stage.ts';

export default defineCommand({
  name: 'forms',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads pages, fills in a form on each as a browser would, and writes the URL record that sends it.
    Unless a form is named by --form, --set or --submit, it lists the forms. It streams, and makes no request: its
    records go on to fetch-polite, crawl or frontier add.`,
  examples: [
    'fetch-polite https://example.org/ | forms --list',
    'fetch-polite https://example.org/ | forms --set q=moth | fetch-polite | extract',
  ],
  mainField: 'url',
  writesFailures: true,
  options: {
    form: text('CSS', 'The form to fill in. Needed if several have the fields that are set.'),
    set: repeatable('NAME=VALUE', 'Give a field this value, or pick this choice. Can be repeated.', String),
    submit: text('CSS', 'The button or ASP.NET postback link to press. Unless set, it is the first button.'),
    repeatable: flag('The form changes nothing, so its POST may be sent again after a failure or a kill.'),
    list: flag('Describe each form and its fields.'),
  },
  run: (context) =>
    runFilter(readPageBatches(context.operands, context), [using(forms, context.options)], context),
});
