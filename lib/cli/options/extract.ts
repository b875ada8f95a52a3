import { readFileSync } from 'node:fs';
import { quote, reasonOf, UsageError } from '../../base/errors.ts';
import { choice, flag, names, patterns, repeatable, single, text, withDefault, under } from './kinds.ts';

const textOptions = under('Text', {
  text: withDefault('main', choice(['main', 'full'], 'The main text of a page, or all of its visible text.')),
  markdown: flag('Add the text as Markdown, in the field `markdown`.'),
  blocks: flag('Add the text as a list of typed blocks, in the field `blocks`.'),
});

const keepOptions = under('Keep', {
  onlyContent: flag(
    'Write no page whose `genre` is `listing` or `utility`. A crawl still follows its links.',
  ),
  onlyUrl: patterns('Write only pages whose URL matches this regular expression, or another `--only-url`.'),
  onlyLang: names('A,B', 'Write only text in these languages, such as `en,de`.'),
});

const scrapeOptions = under('Scrape', {
  select: repeatable(
    'NAME=CSS',
    'Write the text of the first match as NAME, or of all matches as `NAME[]`. CSS can be XPath, and can end in `::attr(A)`, `::url`, `::html`, `::re(RE)`, `::number`, `::date` or `::json(PATH)`. Repeatable.',
    String,
  ),
  each: text('CSS', 'Write a row for each match; `--select` then looks inside it.'),
  table: text('CSS', 'Write a record for each row of these tables, with the fields that their headers name.'),
  spec: single('FILE', 'Read each page with its layer of this spec: see crawlpipe-spec(5).', (name) => {
    try {
      return { name, content: readFileSync(name) };
    } catch (error) {
      throw new UsageError(`cannot read ${quote(name, 200)}: ${reasonOf(error)}`);
    }
  }),
});

/** Shared by `extract` and `crawl`. */
export const extractOptions = { ...textOptions, ...keepOptions, ...scrapeOptions };
