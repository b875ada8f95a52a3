import t from 'tap';
import { entryOf, type Lease } from '../../lib/frontier/entry.ts';
import { Loop, type Engine, type EngineEvents } from '../../lib/frontier/loop.ts';
import { withFrontier } from '../../lib/frontier/open.ts';
import { seeded } from '../support/random.ts';
import { newFrontier } from '../support/stores.ts';

/** Loops over a random web, answering in random order, and stopped at random, against a plain breadth-first search. */
for (const seed of [1, 2, 3, 4, 5]) {
  t.test(`web ${seed}: each page that can be reached is written once, with its true depth`, async (t) => {
    const random = seeded(seed);
    const hosts = seed % 2 ? 1 : 4 * seed;
    const urls = Array.from({ length: 400 }, (_, n) => `http://h${n % hosts}.test/${n}`);
    const web = new Map(
      urls.map((url) => [url, Array.from({ length: 1 + random.below(4) }, () => random.pick(urls))]),
    );
    const depths = new Map([[urls[0]!, 0]]);
    for (const [url, depth] of depths)
      for (const link of web.get(url)!) if (!depths.has(link)) depths.set(link, depth + 1);

    const createEngine = ({ deliver }: EngineEvents): Engine => {
      const held: Lease[] = [];
      const timer = setInterval(() => {
        for (let count = random.below(40); count > 0 && held.length > 0; count--) {
          const lease = held.splice(random.below(held.length), 1)[0]!;
          const { url } = lease.record;
          const entries = web.get(url)!.map((link) => entryOf({ url: link, depth: lease.depth + 1 }));
          deliver({ lease, visit: { url, entries, line: `${url} ${lease.depth}\n`, digest: url } });
        }
      });
      const nothing = () => undefined;
      return {
        scope: {
          apply: async () => false,
          refusalOf: nothing,
          findMoreWork: async () => 0,
          otherHostsOption: '',
        },
        submit: (leases) => void held.push(...leases),
        setPaused: nothing,
        waitingFor: nothing,
        isCapped: () => false,
        stop: async () => clearInterval(timer),
      };
    };

    let written = '';
    const destination = {
      encoding: { format: 'ndjson', mainField: 'url' } as const,
      write: async (lines: string) => void (written += lines),
    };
    await withFrontier(await newFrontier(), { create: true }, async (store) => {
      await store.commit({ entries: [entryOf({ url: urls[0]! })] });
      while ((await store.counts()).todo > 0)
        await new Loop(store, destination, createEngine, { maxPages: random.below(200) }).run();
      t.match(await store.counts(), { done: depths.size, taken: 0 });
    });
    const pages = written
      .trim()
      .split('\n')
      .map((line) => line.split(' '));
    t.strictSame(pages.map(([url]) => url).sort(), [...depths.keys()].sort());
    // Hosts do not wait for each other, so only within one is the order strict.
    if (hosts === 1) t.strictSame(new Map(pages.map(([url, depth]) => [url, Number(depth)])), depths);
  });
}
