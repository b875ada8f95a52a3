import t from 'tap';
import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from '../../../lib/stages/render/deadline.ts';

t.test('a deadline stands while any request waits, and then runs on', async (t) => {
  const events: string[] = [];
  const expired = Promise.withResolvers<void>();
  using deadline = new Deadline(20, () => (events.push('expired'), expired.resolve()));
  await Promise.all(
    [1, 80].map((ms) => deadline.standDuring(sleep(ms)).then(() => events.push(`waited ${ms}`))),
  );
  await expired.promise;
  t.same(events, ['waited 1', 'waited 80', 'expired']);
});
