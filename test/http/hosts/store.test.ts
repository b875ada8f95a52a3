/** What every HostStore must do. */
import t from 'tap';
import { openStore } from '../../../lib/http/hosts/open.ts';
import { newStateDir } from '../../support/stores.ts';

async function twoStores(t) {
  const stateDir = await newStateDir();
  const stores = await Promise.all([openStore({ stateDir }), openStore({ stateDir })]);
  t.teardown(() => Promise.all(stores.map((store) => store.close())));
  return stores;
}

t.test('no update of a host is lost, and those of one process keep their order', async (t) => {
  const counted = (await twoStores(t)).map(async (store) => {
    const counts: number[] = [];
    for (let round = 0; round < 20; round++) {
      const count = () => store.update('a', (state) => (state.strikes = (state.strikes ?? 0) + 1));
      counts.push(...(await Promise.all([count(), count(), count()])));
    }
    t.same(
      counts,
      counts.toSorted((a, b) => a - b),
    );
    return counts;
  });
  t.equal(new Set((await Promise.all(counted)).flat()).size, 120);
});

t.test('robots.txt is shared, listed and forgotten', async (t) => {
  const [one, other] = await twoStores(t);
  await one.writeRobots('http://b', 'b', 'Disallow: /\0é');
  await one.update('a', (state) => (state.reason = 'HTTP 429 \0'));
  t.equal((await other.readRobots('http://b'))?.text, 'Disallow: /\0é');
  t.match(await other.list('', 9), [
    { host: 'a', state: JSON.stringify({ reason: 'HTTP 429 \0' }) },
    { host: 'b', robotsFetchedAt: Number },
  ]);
  t.match(await other.list('a', 1), [{ host: 'b' }]);
  t.same([await other.forgetRobots('b'), await other.forgetRobots('b')], [true, false]);
  t.equal(await one.readRobots('http://b'), undefined);
});
