import t from 'tap';
import { soak } from '../support/soak.ts';

t.test('100,000 URLs with a tenth faulty, in flat memory', { timeout: 600_000 }, async (t) => {
  const samples = await soak(t, { urls: 100_000, hosts: 200, tries: 2 });
  const peak = (part, key) => Math.round(Math.max(...part.map((sample) => sample[key])));
  const [early, late] = [samples.slice(0, samples.length / 3), samples.slice(samples.length / 3)];
  t.comment(
    `peak MB, first third and rest: heap ${peak(early, 'heap')}, ${peak(late, 'heap')}; resident ${peak(early, 'rss')}, ${peak(late, 'rss')}`,
  );
  t.ok(peak(late, 'heap') < 1.25 * peak(early, 'heap'));
  t.ok(peak(samples, 'rss') < 300);
});
