import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { selectAll } from 'css-select';
import { parse, serializeOuter } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';

const corpora = join(process.env.SHARED!, 'corpora');
const read = (path: string) => {
  const bytes = readFileSync(join(corpora, path));
  return new TextDecoder().decode(path.endsWith('.gz') ? gunzipSync(bytes) : bytes);
};

/** The stock adapter keeps attributes in an object, where names that are numbers come first unless they are marked. */
const MARK = 'a-name-that-is-a-number-';

/** It also takes `xlink:href` for `href`, which a browser does not. */
const treeAdapter: typeof adapter = {
  ...adapter,
  createElement: (tagName, namespace, attributes) =>
    adapter.createElement(
      tagName,
      namespace,
      attributes.map(({ prefix, name, value }) => ({
        name: prefix ? `${prefix}:${name}` : name.replace(/^\d+$/, `${MARK}$&`),
        value,
      })),
    ),
};

const SELECTORS = [
  'html',
  'table > tbody > tr > td:first-child',
  'ul li > a[href^="http"]',
  'h1, h2 + p, h3 ~ ul',
  'li:nth-child(2n+1) i',
  'p:not([class]) > :is(b, em, strong)',
  'li:has(> ul) > a:first-of-type',
  '.content p:last-child, #footer a, .Title',
  'meta[name="DESCRIPTION" i], head > link[rel~=canonical]',
  'svg > path:only-child, form input[type=hidden], option:checked',
  'body > :nth-last-of-type(2)',
];

t.test('--select agrees with parse5 and css-select', async (t) => {
  const paths = readdirSync(corpora, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /\.html?(\.gz)?$/.test(path),
  );
  const options = SELECTORS.map((css, index) => `--select '${index}[]=${css}::html'`).join(' ');
  const matches = SELECTORS.map(() => 0);
  const differences = [];
  for (let start = 0; start < paths.length; start += 50) {
    const pages = paths
      .slice(start, start + 50)
      .map((url) => ({ url, content_type: 'text/html', body: read(url) }));
    const { records } = await sh(`extract ${options}`, { input: ndjson(pages) });
    for (const [place, { url, body }] of pages.entries()) {
      const tree = parse(body, { treeAdapter });
      for (const [index, css] of SELECTORS.entries()) {
        const found = selectAll(css, tree, { quirksMode: tree['x-mode'] === 'quirks' });
        const expected = found.map((element) =>
          serializeOuter(element, { treeAdapter }).replaceAll(MARK, ''),
        );
        matches[index]! += found.length;
        if (JSON.stringify(records[place][index]) !== JSON.stringify(expected)) differences.push([url, css]);
      }
    }
  }
  t.same(differences, [], `${paths.length} pages, ${matches.reduce((sum, count) => sum + count)} matches`);
  t.notOk(matches.includes(0), 'every selector matches somewhere');
});
