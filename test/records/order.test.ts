/** Columns that are named by numbers keep their place, though JavaScript lists such names first. */
import { DatabaseSync } from 'node:sqlite';
import { join } from 'node:path';
import t from 'tap';
import { crawl, dedupe, extract } from '../../lib/index.ts';
import { fromCloned, parseRecord, toCloneable } from '../../lib/records/exact-json.ts';
import { jsonOf, withNames } from '../../lib/records/order.ts';
import { ndjson, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const body =
  '<a href=/more></a><table><tr><th>Land<th>2020<th>1990<th>Note<tr><td>Laos<td>7<td>4<td>x</table>';
const { origin } = await serve(t, { '/': body, '/more': body });
const page = { url: `${origin}/`, content_type: 'text/html', body };
const COLUMNS = 'Land 2020 1990 Note';
const columnsIn = (text: string) => text.match(/\b(?:Land|2020|1990|Note)(?=":|,|$)/gm)?.join(' ');

t.test('a line is written as it was read, on any thread', async (t) => {
  for (const line of [
    '{"a":"\\\\","2":"\\":{[","b":{"c":[{}]},"1":12345678901234567890}',
    '{"9":1,"rows":[{"b":1},null,[{"a":1}],{"z":{"y":1},"3":1,"2":1}],"links":[{"url":"x","9":1}]}',
    '{"rows":[{"b":1},{"z":1,"3":1}]}',
  ]) {
    t.equal(jsonOf(parseRecord(line)), line);
    t.equal(jsonOf(fromCloned(structuredClone(toCloneable(parseRecord(line))))), line);
  }
});

t.test('a number keeps its place after a field that is renamed', async (t) => {
  const renamed = withNames(parseRecord('{"a":1,"URL":2,"2020":3,"b":4}'), (name) => name.toLowerCase());
  t.equal(jsonOf(renamed), '{"a":1,"url":2,"2020":3,"b":4}');
});

const TABLE = 'extract --table table';
const LIST = `printf 'url,Land,2020,1990,Note\\n${origin}/,Laos,7,4,x\\n'`;
const LOOP = 'frontier run state';
for (const script of [
  `${TABLE} | dedupe --by Land --format csv`,
  `${TABLE} | dedupe --by Land --mark | dedupe --by Land --show-key`,
  `frontier add state ${origin}/ && ${LOOP} 'fetch-polite | links --keep --max-depth 0 | ${TABLE} | cat'`,
  `${LIST} | dedupe --by url --mark`,
  `${LIST} | fetch-polite | extract --format csv | sed -n 1p`,
  `${LIST.replace('Land', 'LAND')} | dedupe --by Land --mark`,
  `${LIST} | fetch-polite | links`,
  `${LIST} | crawl - | tail -1`,
  `${LIST} | frontier add state && ${LOOP} 'fetch-polite | links --keep | cat | extract' | tail -1`,
]) {
  t.test(script.replace(origin, ''), async (t) => {
    const { stdout, stderr } = await sh(script, { input: ndjson([page]) });
    t.equal(columnsIn(stdout), COLUMNS, stderr);
  });
}

t.test('a database gets them in order', async (t) => {
  const cwd = tempDir();
  await sh(`${TABLE} | to-sql sqlite:db`, { cwd, input: ndjson([page]) });
  using db = new DatabaseSync(join(cwd, 'db'));
  const columns = db.prepare('SELECT * FROM records').columns();
  t.equal(columnsIn(columns.map(({ name }) => name).join()), COLUMNS);
});

t.test("the library's records are plain, and their JSON is in order", async (t) => {
  const [row] = await Array.fromAsync(extract([page], { table: 'table' }));
  t.same(Reflect.ownKeys({ ...row }), Object.keys(row));
  const [again] = await Array.fromAsync(dedupe([row], { by: ['Land'] }));
  const [crawled] = await Array.fromAsync(crawl(page.url, { table: 'table', delay: 0 }));
  for (const record of [row, again, crawled]) t.equal(columnsIn(JSON.stringify(record)), COLUMNS);
});
