/** The benchmarks that have no peer: each job at one size and at ten times that. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { input, urlsOf } from './inputs.ts';
import { bash, compare, home, type Contestant } from './measure.ts';
import { taxaInput } from './taxa-input.ts';

async function tenfold(title: string, size: number, job: (size: number) => Promise<Contestant>) {
  await compare(title, { [size]: await job(size), [10 * size]: await job(10 * size) });
}

/** Texts of 300 words, of which every tenth repeats the one before it but for its first word. */
const documents = (count: number) =>
  input(
    `documents-${count}.ndjson`,
    `awk 'BEGIN { srand(1); for (i = 0; i < ${count}; i++) {
      if (i % 10 != 9) { text = ""; for (n = 0; n < 300; n++) text = text " w" int(50000 * rand() ^ 3) }
      printf "{\\"url\\":\\"https://example.org/%d\\",\\"text\\":\\"%d%s\\"}\\n", i, i, text } }'`,
  );

/** Distinct URLs of the pages of pg, over and over. */
const pageUrls = async (count: number) =>
  input(
    `pages-${count}.urls`,
    `awk '{ url[NR] = $0 } END { for (i = 0; i < ${count}; i++) print url[1 + i % NR] "?" i }' ${await urlsOf('pg')}`,
  );

export async function growth() {
  await tenfold('dedupe --near, by documents', 20_000, async (count) => {
    return `dedupe --near ${await documents(count)} > $S/out`;
  });
  await tenfold('to-sql into SQLite, by documents', 20_000, async (count) => {
    return `to-sql sqlite:$S/db --table pages --key url --pass < ${await documents(count)} > $S/out`;
  });
  for (const format of ['ndjson', 'csv']) {
    await tenfold(`taxa-join --format ${format}, by species`, 20_000, async (count) => {
      writeFileSync(join(home, 'taxa.ndjson'), [...taxaInput(count)].join(''));
      return `taxa-join --format ${format} ${await input(`taxa-${count}.ndjson`, 'cat taxa.ndjson')} > $S/out`;
    });
  }
  await tenfold('Replaying the cache, by pages', 2000, async (count) => {
    const fetch = `fetch-polite --cache-dir cache < ${await pageUrls(count)}`;
    await bash(`${fetch} --cache use > /dev/null`);
    return `${fetch} --cache only > $S/out`;
  });
  await tenfold('Fetching with --warc, by pages', 2000, async (count) => {
    const archive = `pages-${count}.warc.gz`;
    return `rm -f ${archive} && fetch-polite --warc ${archive} --fields url < ${await pageUrls(count)} > $S/out`;
  });
  await tenfold('extract --text full from a WARC file, by pages', 2000, async (count) => {
    return `extract --text full --fields url,title,text pages-${count}.warc.gz > $S/out`;
  });
}
