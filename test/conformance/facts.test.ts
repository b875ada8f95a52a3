/** Scores the `title`, `author` and `date` that `extract` gives to labelled pages. */
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';
import { labelledPages } from './genre-pages.ts';

/** The share that must be right: just under what is reached on the weaker part. */
const LEAST = {
  dates: { date: 0.9 },
  'page-types-more': { date: 0.8, author: 0.73, title: 0.8 },
};
const MIN_RIGHT_AMONG_GIVEN = 0.95;

const letters = (text = '') => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

for (const [corpus, fields] of Object.entries(LEAST)) {
  const pages = labelledPages(corpus);
  const input = ndjson(pages.map(({ url, body }) => ({ url, status: 200, content_type: 'text/html', body })));
  const { records } = await sh('extract --fields url,title,author,date', { input });
  t.equal(records.length, pages.length, `${corpus}: a record for each page`);
  for (const [field, least] of Object.entries(fields)) {
    for (const part of ['tuned', 'set aside']) {
      const judged = pages
        .map((page, at) => ({ ...page, found: records[at][field] }))
        .filter(({ isSetAside, label }) => label[field] && isSetAside === (part === 'set aside'));
      const right = judged.filter(
        ({ label, found }) =>
          letters(field === 'date' ? label.date!.slice(0, 10) : label[field]) === letters(found),
      ).length;
      const [share, amongGiven] = [right / judged.length, right / judged.filter(({ found }) => found).length];
      t.ok(
        share >= least && (corpus !== 'dates' || amongGiven >= MIN_RIGHT_AMONG_GIVEN),
        `${corpus}, ${field}, ${part}: ${share.toFixed(3)} of ${judged.length} right, ${amongGiven.toFixed(3)} among those given`,
      );
    }
  }
}
