/** Rewrites the genre's weights from the sites that are not set aside, and prints how they do in cross-validation. */
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { byRule } from '../../lib/html/genre/index.ts';
import { likeliest } from '../../lib/html/genre/model.ts';
import { outlineOf } from '../../lib/html/genre/outline.ts';
import { possibleClasses } from '../../lib/html/genre/rules.ts';
import { signalsOf } from '../../lib/html/genre/signals.ts';
import { readMain } from '../../lib/html/main/index.ts';
import { Page } from '../../lib/page/page.ts';
import { fit } from './genre-fit.ts';
import { labelledPages } from './genre-pages.ts';

const FOLDS = 5;
/** The last two add older blogs, newspapers and other languages. `dates` has a few listings among its articles. */
const CORPORA = { 'page-types': 1, 'page-types-more': 1, articles: 0.5, dates: 0.3 };

const examples = Object.entries(CORPORA).flatMap(([corpus, weight]) =>
  labelledPages(corpus)
    .filter(({ isSetAside }) => !isSetAside)
    .map(({ url, body, site, genre, type }) => {
      const page = new Page({ url, body, content_type: 'text/html' });
      const outline = outlineOf(readMain(page.html, page.baseUrl), page);
      const fold = createHash('sha256').update(site).digest()[1]! % FOLDS;
      const signals = signalsOf(outline);
      const possible = possibleClasses(outline, signals);
      return { url, corpus, type, genre, weight, fold, signals, possible, ruled: byRule(outline) };
    }),
);
writeFileSync('lib/html/genre/weights.json', JSON.stringify(fit(examples), null, 2));

const models = Array.from({ length: FOLDS }, (_, fold) => fit(examples.filter((one) => one.fold !== fold)));
const judged = examples.map((one) => ({
  ...one,
  found: one.ruled ?? likeliest(one.signals, models[one.fold]!, one.possible),
}));
for (const { url, genre, type, found, ruled } of judged)
  if (found !== genre) console.log(`${type} taken for ${found}${ruled ? ' by rule' : ''}: ${url}`);
const typed = judged.filter(({ corpus }) => corpus.startsWith('page-types'));
const right = typed.filter(({ found, genre }) => found === genre).length;
console.log(`right in cross-validation by site: ${right} of ${typed.length}`);
