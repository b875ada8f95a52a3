/** The benchmarks' jobs through the library. Usage: library.mjs crawl URL, library.mjs fetch URL-FILE, or library.mjs links|text|words FILE */
import { once } from 'node:events';
import { createReadStream, readFileSync } from 'node:fs';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { crawl, extract, fetchPolite, links, words } from '../../dist/library/index.js';

const [name, source] = process.argv.slice(2);
const text = { text: 'full', fields: ['url', 'title', 'text'] };

async function* pages() {
  for await (const line of createInterface({ input: createReadStream(source) })) yield JSON.parse(line);
}

const jobs = {
  crawl: () => crawl(source, { ...text, delay: 0, perHost: 16, include: [/\.html$/] }),
  fetch: () => fetchPolite(readFileSync(source, 'utf8').trim().split('\n'), { delay: 0 }),
  links: () => links(pages()),
  text: () => extract(pages(), text),
  words: () => words(pages()),
};

let lines = '';
for await (const record of await jobs[name]()) {
  lines += `${JSON.stringify(record)}\n`;
  if (lines.length < 65_536) continue;
  if (!process.stdout.write(lines)) await once(process.stdout, 'drain');
  lines = '';
}
process.stdout.write(lines);
