/** Scores the `genre` that `extract` gives to labelled pages. */
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';
import { labelledPages } from './genre-pages.ts';

/** Just under what is reached on the part set aside. */
const [MIN_RIGHT, MIN_KEPT] = [0.91, 0.98];

const pages = ['page-types', 'page-types-more'].flatMap(labelledPages);
const input = ndjson(pages.map(({ url, body }) => ({ url, status: 200, content_type: 'text/html', body })));
const { records, status } = await sh('extract --fields url,genre', { input });
t.same([status, records.map(({ url }) => url)], [0, pages.map(({ url }) => url)], 'a record for each page');
const judged = pages.map((page, at) => ({ ...page, found: records[at].genre }));

const isRight = ({ found, genre }) => found === genre;
const isKept = ({ found }) => ['article', 'thread', 'product'].includes(found);
const shareOf = (some, test) => some.filter(test).length / some.length;
const told = (some, test) =>
  `${(100 * shareOf(some, test)).toFixed(1)}% (${some.filter(test).length} of ${some.length})`;

for (const part of ['tuned', 'set aside']) {
  const some = judged.filter(({ isSetAside }) => isSetAside === (part === 'set aside'));
  const writing = some.filter(({ type }) => type === 'article' || type === 'documentation');
  t.ok(shareOf(some, isRight) >= MIN_RIGHT, `genre, ${part}: right for ${told(some, isRight)}`);
  t.ok(
    shareOf(writing, isKept) >= MIN_KEPT,
    `articles and documentation, ${part}: content for ${told(writing, isKept)}`,
  );
  for (const [genre, ofGenre] of Map.groupBy(some, ({ genre }) => genre))
    t.comment(`${genre}, ${part}: ${told(ofGenre, isRight)}`);
}
