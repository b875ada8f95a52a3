import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { forEachByHost } from '../../../lib/stages/fetch/by-host.ts';
import { testDoor } from '../../support/door.ts';

const items = Array.from({ length: 20_000 }, (_, id) => ({ url: `http://h${id % 9000}.test/`, id }));

t.test('more hosts than are served at once: each item once, and few ahead of a slow taker', async (t) => {
  const { door } = await testDoor(t);
  const taken = [];
  let started = 0;
  for await (const ids of forEachByHost([items], door, async ({ id }) => (started++, id))) {
    if (taken.length === 0) t.ok(await sleep(50).then(() => started < 300));
    taken.push(...ids);
  }
  t.equal(String(taken.sort((a, b) => a - b)), String(items.map(({ id }) => id)));
});

t.test('what was read before the input broke is still done', async (t) => {
  const { door } = await testDoor(t);
  function* broken() {
    yield items.slice(0, 3);
    throw new Error('cut short');
  }
  const taken = [];
  await t.rejects(async () => {
    for await (const ids of forEachByHost(broken(), door, ({ id }) => sleep(5, id))) taken.push(...ids);
  }, /cut short/);
  t.same(taken, [0, 1, 2]);
});
