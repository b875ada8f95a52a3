/** What holds with no browser on the machine. test/services/render*.test.ts have the rest. */
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { urlKey } from '../../../lib/url/key.ts';
import { ndjson, sh, tempDir } from '../../support/run.ts';
import { serve } from '../../support/server.ts';

const SHELL = '<nav><a href=/about>About</a></nav><div id=root></div><script id=data>{"moths": 3}</script>';
const { origin } = await serve(t, {
  '/': SHELL,
  '/about': '<p>Short, and all there.<script src=/counter.js></script>',
});
/** A command with nothing on its PATH. */
const bare = (command: string) => `PATH=/nowhere "$(command -v node)" "$(command -v ${command})"`;

t.test('a shell is a failure that names --render, and its menu is followed', async (t) => {
  const [{ error, text }] = (await sh(`fetch-polite ${origin}/ | extract`)).records;
  t.same([error.code, text], ['needs_javascript', undefined]);
  t.match(error.message, '--render');
  for (const script of [
    `crawl ${origin}/`,
    `frontier add db ${origin}/ --quiet && frontier run db 'fetch-polite | links --keep | extract --quiet'`,
  ]) {
    const { records, stderr } = await sh(script);
    t.same(
      records.map(({ text }) => text),
      ['Short, and all there.'],
    );
    t.match(stderr, '1 needs_javascript');
  }
});

t.test('selectors may take what a shell has, and fail if they find nothing', async (t) => {
  const [found] = (await sh(`fetch-polite ${origin}/ | extract --select 'menu=nav a'`)).records;
  t.same([found.menu, found.error], ['About', undefined]);
  const [missed] = (await sh(`fetch-polite ${origin}/ | extract --select name=.moth`)).records;
  t.equal(missed.error.code, 'needs_javascript');
});

t.test('without a browser, one line says how to install one', async (t) => {
  for (const script of [
    `fetch-polite ${origin}/ | ${bare('render')}`,
    `${bare('crawl')} --render ${origin}/`,
  ]) {
    const { status, stdout, stderr } = await sh(script);
    t.same([status, stdout], [1, '']);
    t.match(stderr, /^\w+: no browser found: install Chromium[^\n]*\n$/);
  }
  t.match((await sh('render --browser ./none')).stderr, /--browser: no such program/);
  t.equal((await sh(`crawl ${origin}/ --click .more`)).status, 2);
  t.equal((await sh(`crawl ${origin}/ --render allways`)).status, 2);
});

t.test('--render auto starts no browser for plain pages, and names one that does not start', async (t) => {
  const cwd = tempDir();
  writeFileSync(join(cwd, 'browser'), '#!/bin/sh\ntouch started\n', { mode: 0o755 });
  const options = '--render auto --browser ./browser';
  for (const script of [
    `crawl ${origin}/about ${options}`,
    `fetch-polite ${origin}/about | render ${options}`,
  ]) {
    const { status, records } = await sh(script, { cwd });
    t.same([status, records.map(({ rendered }) => rendered)], [0, [undefined]]);
  }
  t.notOk(existsSync(join(cwd, 'started')));
  const { status, stderr } = await sh(`crawl ${origin}/ ${options}`, { cwd });
  t.same([status, existsSync(join(cwd, 'started'))], [1, true]);
  t.match(stderr, /cannot start the browser/);
});

t.test('the routes of a rendered page are pages of their own', async (t) => {
  const hrefs = ['#/a', '#/a#part', '#!/b', '#top', '#/', 'other#/c?id=1', 'other#top'];
  const body = hrefs.map((href) => `<a href="${href}">x</a>`).join('');
  const linksOf = async (page: object) =>
    (
      await sh('links | dedupe --plain', { input: ndjson([{ url: 'http://a.example/#/z', body, ...page }]) })
    ).lines.map((url) => url.replace('http://a.example', ''));
  t.same(await linksOf({ rendered: true }), ['/#/a', '/#!/b', '/', '/other#/c?id=1', '/other']);
  t.same(await linksOf({}), ['/other']);
  t.equal(urlKey('http://a.example/#/'), urlKey('http://a.example/#top'));
});
