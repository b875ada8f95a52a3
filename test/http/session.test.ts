import t from 'tap';
import { Cookies } from '../../lib/http/rules/cookies.ts';
import { openSession } from '../../lib/http/session.ts';
import { numbered, outcomes } from '../support/door.ts';
import { tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

async function testSession(t, options = {}) {
  const session = await openSession({ delay: 0, stateDir: tempDir(), env: {}, ...options });
  t.teardown(() => session.close());
  return session;
}

t.test('doors share cookies, a cap and a connection', async (t) => {
  const { origin, server, requests } = await serve(t, () => ({ headers: { 'set-cookie': 'a=1' } }));
  let connections = 0;
  server.on('connection', () => connections++);
  const session = await testSession(t, { maxRequests: 2 });
  const answers = [];
  for (const url of numbered(origin, 3)) {
    const door = session.door();
    answers.push(await door.request({ url }));
    await door.close();
  }
  t.same(outcomes(answers), [200, 200, 'capped']);
  t.equal(requests.at(-1).headers.cookie, 'a=1');
  t.equal(connections, 1);
});

t.test('two sessions with one jar share cookies', async (t) => {
  const { origin, requests } = await serve(t, { '/in': { headers: { 'set-cookie': 'a=1' } } });
  const jar = new Cookies();
  await (await testSession(t, { jar })).door().request({ url: `${origin}/in` });
  await (await testSession(t, { jar })).door().request({ url: `${origin}/next` });
  t.equal(requests.at(-1).headers.cookie, 'a=1');
});

t.test('an aborted door rejects what is in flight, queued or held by the cap, and no more', async (t) => {
  const arrived = Promise.withResolvers<void>();
  const { origin, paths } = await serve(t, { '/0': () => arrived.resolve(), '/other': 'other' });
  const session = await testSession(t, { maxRequests: 2 });
  const stop = new AbortController();
  const door = session.door({ signal: stop.signal });
  const settled = Promise.allSettled(numbered(origin, 3).map((url) => door.request({ url })));
  await arrived.promise;
  const other = session.door().request({ url: `${origin}/other` });
  stop.abort('enough');
  t.same(await settled, Array(3).fill({ status: 'rejected', reason: 'enough' }));
  t.equal((await other).status, 200);
  t.same(paths(), ['/0', '/other']);
});

t.test('a paused door holds up no other', async (t) => {
  const { origin, paths } = await serve(t, () => 'page');
  const session = await testSession(t);
  const [paused, other] = [session.door(), session.door()];
  await paused.robots(origin);
  paused.setPaused(true);
  const held = paused.request({ url: `${origin}/held` });
  await other.request({ url: `${origin}/other` });
  t.same(paths(), ['/other']);
  paused.setPaused(false);
  t.equal((await held).status, 200);
});

t.test('closing a session closes its doors', async (t) => {
  const session = await testSession(t);
  const door = session.door();
  await session.close();
  await t.rejects(door.request({ url: 'http://127.0.0.1/' }), /closed/);
  t.throws(() => session.door(), /closed/);
});
