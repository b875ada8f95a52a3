/** What every FrontierStore must do. */
import t from 'tap';
import { entryOf, keyOf } from '../../lib/frontier/entry.ts';
import { withFrontier } from '../../lib/frontier/open.ts';
import { Overtaken, type FrontierStore, type State } from '../../lib/frontier/store.ts';
import { newFrontier } from '../support/stores.ts';

const entry = (name: string, depth = 0) => entryOf({ url: `http://${name}`, depth });
const key = (name: string) => keyOf(`http://${name}`, 1);
const update = (name: string, state: State, more = {}) => ({
  key: key(name),
  state,
  time: Date.now(),
  sameAs: null,
  note: null,
  ...more,
});
const names = (rows: { record: string }[]) => rows.map(({ record }) => JSON.parse(record).url.slice(7));

function testStore(title: string, check: (t, store: FrontierStore) => Promise<void>) {
  t.test(title, async (t) => withFrontier(await newFrontier(), { create: true }, (store) => check(t, store)));
}

testStore('a URL is kept once, at its least depth, and taken by depth and age', async (t, store) => {
  const entries = [entry('a/z', 1), entry('a/y', 5), entry('a/x', 1), entry('a/y', 3), entry('a/deep', 3)];
  t.equal(await store.commit({ entries }), 4);
  t.equal(await store.commit({ entries: [entry('a/y', 0), entry('a/z', 4), entry('b/')] }), 1);
  t.same(await store.hostsWithWork('', 9), ['a', 'b']);
  t.same(await store.hostsWithWork('a', 9), ['b']);
  await store.beginRun();
  t.same(names(await store.take([{ host: 'a', count: 9 }])), ['a/y', 'a/z', 'a/x']);
  t.same(await store.take([{ host: 'a', count: 9, heldDepth: 0 }]), []);
  t.match(await store.counts(), { todo: 2, taken: 3 });
});

testStore('what is finished stays so, and a commit is all or nothing', async (t, store) => {
  await store.commit({ entries: [entry('a/1'), entry('a/2')], updates: [update('a/1', 'done')] });
  await store.commit({ updates: [update('a/1', 'failed')], setting: { name: 'n', value: 'first' } });
  const late = store.commit({
    entries: [entry('a/3')],
    updates: [update('a/2', 'done')],
    unfinished: [key('a/1'), key('a/2')],
    setting: { name: 'n', value: 'second' },
  });
  t.type(await late.catch((error) => error), Overtaken);
  t.match(await store.counts(), { todo: 1, done: 1, failed: 0 });
  t.equal(await store.setting('n'), 'first');
  await store.reset();
  t.match([await store.counts(), await store.setting('n')], [{ todo: 2, done: 0 }, undefined]);
  await store.clear();
  t.match(await store.counts(), { todo: 0 });
});

testStore('rows are made todo again by time and by code', async (t, store) => {
  const note = (code: string) => JSON.stringify({ error: { code, message: '"code":"trap" \0' } });
  await store.commit({
    entries: ['a/soon', 'a/late', 'a/trap', 'a/gone'].map((name) => entry(name)),
    updates: [
      update('a/soon', 'retryable', { time: Date.now() - 60_000 }),
      update('a/late', 'retryable', { time: Date.now() + 60_000 }),
      update('a/trap', 'failed', { note: note('trap') }),
      update('a/gone', 'failed', { note: note('not_found') }),
    ],
  });
  t.equal(await store.requeue({ state: 'retryable', until: Date.now() }), 1);
  t.equal(await store.requeue({ state: 'failed', code: 'trap' }), 1);
  const listed = [];
  for await (const rows of store.list(['todo'])) listed.push(...names(rows));
  t.same(listed, ['a/soon', 'a/trap']);
});

testStore('odd text comes back as it went in', async (t, store) => {
  const record = { url: `http://${'ab.'.repeat(2000)}test/'"\\{}`, anchor: '\0 \ud800 🦋 NULL $1' };
  const stored = entryOf(record);
  await store.commit({ entries: [stored] });
  const [row] = await store.take([{ host: stored.host, count: 1 }], Date.now());
  t.strictSame(JSON.parse(row!.record), record);
});
