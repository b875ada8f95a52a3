/** The linguist's commands on a large corpus, and on a tenth of it. */
import { createWriteStream, existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { seeded } from '../support/random.ts';
import { input, pagesOf } from './inputs.ts';
import { compare, home, python } from './measure.ts';

/** Documents of 1,000 words, made by a chain of word pairs from real texts, so that few paragraphs repeat. */
async function corpusOf(words: number) {
  const texts = await input(
    'texts.ndjson',
    `extract --fields text ${await pagesOf('pg')} ${await pagesOf('py')} ${await pagesOf('hb')}`,
  );
  const path = join(home, `corpus-${words}.ndjson`);
  if (existsSync(path)) return path;
  const runs = readFileSync(join(home, texts), 'utf8')
    .split('\n')
    .flatMap(
      (line) =>
        (line && JSON.parse(line).text?.match(/(?<!\S)[\p{sc=Latn}\p{sc=Cyrl}\p{P}\d]{1,30}(?!\S)/gu)) || [],
    );
  const random = seeded('corpus');
  /** Eight words in a row as they were written, then on from another place. */
  const stretch = (at = random.below(runs.length - 8)) => runs.slice(at, at + 8).join(' ');
  function* documents() {
    for (let n = 0; n < words / 1000; n++) {
      const paragraphs = Array.from({ length: 25 }, () =>
        Array.from({ length: 5 }, () => stretch()).join(' '),
      );
      const text = [
        ...paragraphs,
        `This notice stands under every page of site ${n % 100}, and says the same.`,
      ].join('\n');
      yield `${JSON.stringify({ url: `http://127.0.0.1/${n}`, title: stretch(), lang: 'en', tags: ['a', 'b'], text })}\n`;
    }
  }
  await pipeline(documents, createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
  return path;
}

export async function corpus() {
  const most = Number(process.env.BENCH_WORDS ?? 100_000_000);
  for (const words of [most / 10, most]) {
    const file = await corpusOf(words);
    const forms = ['text', 'markdown', 'tei', 'vertical', 'parquet'].map((form) => [
      `to-corpus --as ${form}`,
      { script: `to-corpus --as ${form} $S/corpus ${file}`, count: `wc -l < ${file}` },
    ]);
    await compare(
      `${words / 1e6} million words`,
      {
        'dedupe --paragraphs': `dedupe --paragraphs ${file} > $S/out`,
        ...Object.fromEntries(forms),
        'words --ngrams 2': `words --ngrams 2 --fields word,count ${file} > $S/out`,
        "Python's Counter": `${python}/filters.py bigrams < ${file} > $S/out`,
      },
      1,
    );
  }
}
