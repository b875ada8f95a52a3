/** Scores `extract` on labelled pages, by the metric in each corpus's SOURCES.md. */
import { createHash } from 'node:crypto';
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';
import { labelledPages } from './genre-pages.ts';

/** Just under what is reached, for the tuned and the set-aside part. */
const ARTICLE_FLOORS = [0.973, 0.983];
const ALL_FLOORS = [0.881, 0.891];
const PAGE_TYPES: Record<string, { peer: number; floors: number[] }> = {
  article: { peer: 0.932, floors: [0.957, 0.949] },
  documentation: { peer: 0.932, floors: [0.932, 0.945] },
  service: { peer: 0.844, floors: [0.86, 0.834] },
  forum: { peer: 0.808, floors: [0.769, 0.838] },
  collection: { peer: 0.716, floors: [0.742, 0.757] },
  listing: { peer: 0.707, floors: [0.784, 0.783] },
  product: { peer: 0.641, floors: [0.692, 0.751] },
};

interface Scored {
  type: string;
  /** Whoever tunes the extractor does not look at these pages, nor at their errors. */
  isSetAside: boolean;
  truth: string;
  text: string;
}

async function extractCorpus(name: string): Promise<Scored[]> {
  const pages = labelledPages(name);
  const input = ndjson(pages.map(({ url, body }) => ({ url, status: 200, content_type: 'text/html', body })));
  const { records, status } = await sh('extract --fields url,text', { input });
  t.same(
    [status, records.map(({ url }) => url)],
    [0, pages.map(({ url }) => url)],
    `${name}: a record for each page`,
  );
  return pages.map(({ id, type, label, isSetAside }, at) => ({
    type,
    // The articles are split by page, and the others by site.
    isSetAside: name === 'articles' ? createHash('sha256').update(id).digest()[0]! % 3 === 0 : isSetAside,
    truth: label.articleBody ?? label.text ?? '',
    text: records[at].text ?? '',
  }));
}

const tokens = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

function shingles(text: string) {
  const words = tokens(text);
  const count = words.length === 0 ? 0 : Math.max(1, words.length - 3);
  return Array.from({ length: count }, (_, at) => words.slice(at, at + 4).join(' '));
}

function overlap({ text, truth }: Scored, unitsOf: (text: string) => string[]) {
  const [found, wanted] = [unitsOf(text), unitsOf(truth)];
  const left = new Map<string, number>();
  for (const unit of wanted) left.set(unit, (left.get(unit) ?? 0) + 1);
  for (const unit of found) if (left.get(unit)) left.set(unit, left.get(unit)! - 1);
  const missed = [...left.values()].reduce((sum, count) => sum + count, 0);
  return { shared: wanted.length - missed, found: found.length, wanted: wanted.length };
}

function shingleF1(pages: Scored[]) {
  const counts = pages.map((page) => overlap(page, shingles));
  const precision = mean(counts.filter(({ found }) => found).map(({ shared, found }) => shared / found));
  const recall = mean(counts.filter(({ wanted }) => wanted).map(({ shared, wanted }) => shared / wanted));
  return (2 * precision * recall) / (precision + recall);
}

function tokenF1(pages: Scored[]) {
  const counts = pages.map((page) => overlap(page, (text) => tokens(text.toLowerCase())));
  return mean(counts.map(({ shared, found, wanted }) => (2 * shared) / (found + wanted || 1)));
}

function check(
  name: string,
  pages: Scored[],
  f1: (pages: Scored[]) => number,
  peer: number,
  floors: number[],
) {
  const parts = {
    tuned: pages.filter((page) => !page.isSetAside),
    'set aside': pages.filter((page) => page.isSetAside),
  };
  Object.entries(parts).forEach(([part, some], at) => {
    const score = f1(some);
    t.ok(
      score >= floors[at]!,
      `${name}, ${part}: F1 ${score.toFixed(3)} on ${some.length} pages (floor ${floors[at]})`,
    );
  });
  t.comment(`${name}, both parts: F1 ${f1(pages).toFixed(3)} (rs-trafilatura ${peer})`);
}

check('articles', await extractCorpus('articles'), shingleF1, 0.975, ARTICLE_FLOORS);
const typedPages = [...(await extractCorpus('page-types')), ...(await extractCorpus('page-types-more'))];
check('page-types, all', typedPages, tokenF1, 0.859, ALL_FLOORS);
for (const [type, { peer, floors }] of Object.entries(PAGE_TYPES)) {
  check(
    `page-types ${type}`,
    typedPages.filter((page) => page.type === type),
    tokenF1,
    peer,
    floors,
  );
}
