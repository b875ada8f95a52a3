import os from 'node:os';
import t from 'tap';

/** How many workers a busy pool on three cores has after a job at each of these times. */
async function workersAt(t, isBrief: boolean, times: number[]) {
  let [now, started] = [0, 0];
  const { TaskPool } = await t.mockImport('../../lib/threads/pool.ts', {
    '../../lib/threads/load.ts': {
      Load: class {
        isWorthSharing = () => true;
        addJob() {}
      },
    },
    '../../lib/threads/thread.ts': {
      Thread: class {
        number = ++started;
        backlog = Infinity;
      },
    },
  });
  t.capture(os, 'availableParallelism', () => 3);
  t.capture(performance, 'now', () => now);
  const pool = new TaskPool(async () => {}, { folder: 'run' }, isBrief);
  const counts = [];
  for (now of times) {
    await pool.run('job');
    counts.push(started);
  }
  return counts;
}

t.test('each other core gets a worker', async (t) => {
  t.same(await workersAt(t, false, [0, 5000]), [2, 2]);
});

t.test('a small input gets the last one only if it turns out to be long work', async (t) => {
  t.same(await workersAt(t, true, [0, 1000, 3000, 5000]), [1, 1, 2, 2]);
});
