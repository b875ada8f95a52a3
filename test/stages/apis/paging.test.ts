/** Each service's own ways to page, sort and pace. */
import t from 'tap';
import { Client } from '../../../lib/stages/apis/client.ts';
import { SERVICES } from '../../../lib/stages/apis/index.ts';
import { crossref, except, json, openalex, range, scopus, serveApi } from '../../support/apis.ts';

const NO_KEY = { env: { OPENALEX_API_KEY: undefined } };
const outcome = ({ status, lines }) => [status, lines.length, new Set(lines).size];

t.test('openalex: a sample keeps one seed through its pages and runs', async (t) => {
  const api = await serveApi(t, openalex(5000));
  const sample = 'fetch-api openalex --param sample=250 --plain --out out';
  t.same(
    outcome(await api.sh(`${sample} --limit 20 && ${sample} --limit 120 && ${sample} && cat out`)),
    [0, 250, 250],
  );
  t.equal(new Set(api.asked.map(({ params }) => params.get('seed'))).size, 1);
});

t.test('openalex: a semantic search', async (t) => {
  const api = await serveApi(t, openalex(5000));
  t.same(
    [outcome(await api.sh('fetch-api openalex --param search.semantic=moths --plain')), api.asked.length],
    [[0, 50, 50], 1],
  );
});

t.test('openalex: groups come whole, or are reported as short', async (t) => {
  const [many, few] = [await serveApi(t, openalex(250)), await serveApi(t, openalex(7))];
  const groups = (by: string) => `fetch-api openalex --param group_by=${by}`;
  t.same(outcome(await many.sh(groups('type'))), [0, 250, 250]);
  const sorted = await many.sh(groups('type --sort count:desc'));
  t.same(outcome(sorted), [1, 100, 100]);
  t.match(sorted.stderr, 'only the first 100 groups');
  t.same(outcome(await many.sh(groups('type --sort count:desc --limit 10'))), [0, 10, 10]);
  t.same(outcome(await few.sh(groups('type --sort count:desc'))), [0, 7, 7]);
  t.same(outcome(await many.sh(groups('type,language'))), [1, 1, 1]);
  const nested = await few.sh(groups('type,language'));
  t.same([nested.status, nested.records[0].groups.length], [0, 7]);
});

t.test('openalex: without a key there is one page, and with one the harvest carries on', async (t) => {
  const few = await serveApi(t, openalex(100));
  t.same(outcome(await few.sh('fetch-api openalex --search x', NO_KEY)), [0, 100, 100]);
  t.same(
    outcome(await (await serveApi(t, openalex(7))).sh('fetch-api openalex --param group_by=type', NO_KEY)),
    [0, 7, 7],
  );
  const many = await serveApi(t, openalex(250));
  const command = 'fetch-api openalex --search x --plain --out out --state-dir hosts';
  t.match(await many.sh(command, NO_KEY), { status: 1, stderr: 'set OPENALEX_API_KEY' });
  t.same([outcome(await many.sh(`${command} && cat out`)), many.asked.length], [[0, 250, 250], 4]);
});

t.test('openalex: the pace is that of the key, or what a refusal names', async (t) => {
  const paceWith = (env) =>
    new Client(SERVICES.openalex, undefined, { baseUrl: 'http://127.0.0.1/', env }).pace;
  t.same([paceWith({}).delay, paceWith({ OPENALEX_API_KEY: 'key' }).delay], [1 / 10, 1 / 30]);
  const refusal = json({ error: 'Rate limit exceeded', perSecondLimit: 2 }, 429, { 'retry-after': '0' });
  const api = await serveApi(t, except(openalex(250), { 1: refusal }));
  await api.sh('fetch-api openalex --search x', { env: { CRAWLPIPE_DELAY: undefined } });
  t.equal(api.asked.length, 4);
  t.ok(api.asked[3].at - api.asked[1].at > 600);
});

t.test('crossref: a sample, and the order of a sort', async (t) => {
  const api = await serveApi(t, crossref(30));
  const sample = await api.sh('fetch-api crossref --param sample=20 --plain');
  t.same([outcome(sample), sample.stderr], [[0, 20, 20], '']);
  const ascending = range(0, 30).map((n) => `10.5555/w${n}`);
  const sorted = (sort: string) => api.sh(`fetch-api crossref --search x --plain --sort ${sort}`);
  t.same((await sorted('published')).lines, ascending);
  t.same((await sorted('published:desc')).lines, ascending.toReversed());
  await sorted('relevance');
  t.equal(api.asked.at(-1).params.get('order'), 'desc', 'the best come first');
});

t.test('scopus: a sort has its signs', async (t) => {
  const api = await serveApi(t, scopus(1));
  for (const sort of ['coverDate:desc', 'pubyear,creator:asc,relevancy', '-citedby-count'])
    await api.sh(`fetch-api scopus --search x --sort=${sort}`, { env: { ELSEVIER_API_KEY: 'a-good-key' } });
  t.same(
    api.asked.map(({ params }) => params.get('sort')),
    ['-coverDate', '+pubyear,+creator,-relevancy', '-citedby-count'],
  );
});
