import t from 'tap';
import { Load } from '../../lib/threads/load.ts';

/** Whether workers are wanted before each job, for jobs given as the time waited and the time worked. */
function verdicts(t, jobs: [number, number][]) {
  let [now, used] = [0, 0];
  t.capture(performance, 'now', () => now);
  t.capture(process, 'cpuUsage', (since) => ({ user: 1000 * used - (since?.user ?? 0), system: 0 }));
  const load = new Load();
  return jobs.map(([waitMs, workMs]) => {
    const start = (now += waitMs);
    const verdict = load.isWorthSharing();
    now += workMs;
    used += workMs;
    load.addJob(start);
    return verdict;
  });
}

t.test('a polite crawl wants no workers, however slow its first page', async (t) => {
  t.same(verdicts(t, Array(3).fill([2000, 60])), [false, false, false]);
});

t.test('steady work wants them', async (t) => {
  t.same(verdicts(t, Array(3).fill([0, 20])), [false, false, true]);
});

t.test('so does steady work after a long quiet time', async (t) => {
  const quiet = Array(3).fill([2000, 20]);
  t.same(verdicts(t, [...quiet, [0, 20], [0, 20]]), [false, false, false, false, true]);
});
