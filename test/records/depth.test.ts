import t from 'tap';
import { ndjson, sh, tempDir } from '../support/run.ts';
import { NOT_FOUND, serve } from '../support/server.ts';

const BODY = '<p>Soundings</p><a href="/">home</a><a href="/a">a</a>';

t.test("a user's depth and layer neither cut a crawl short nor key its pages", async (t) => {
  const site = await serve(t, ({ url }) => (url === '/robots.txt' ? NOT_FOUND : BODY));
  const fields = 'depth,input_depth,input_layer';
  const { lines, stderr } = await sh(`crawl - --max-depth 1 --format csv --fields ${fields}`, {
    input: `url,depth,layer\n${site.origin}/,40,benthic\n`,
  });
  t.strictSame([lines, stderr], [[fields, '0,40,benthic', '1,40,benthic'], '']);
});

t.test("links tells a user's depth from a link's, and says where it cannot", async (t) => {
  const pages = [
    { depth: '12 m' },
    { depth: '40', station: 'K2' },
    { depth: '0', station: 'K2' },
    { depth: 0, station: 'K2' },
    { depth: '2', station: 'K2', parent: 'http://a.test/up' },
    { depth: '2' },
    { depth: 3, station: 'K2' },
  ].map((fields) => ({ url: 'http://a.test/', body: '<a href="/a">a</a>', ...fields }));
  const { lines, stderr } = await sh('links --format csv --fields depth,input_depth', {
    input: ndjson(pages),
  });
  t.strictSame(lines.slice(1), ['1,12 m', '1,40', '1,0', '1,', '3,', '3,', '4,']);
  t.match(stderr, /^links: "depth" in the input is read as .*rename it\n$/);
});

t.test('frontier add says that it reads a layer as that of a spec', async (t) => {
  const input = 'url,depth,layer,station\nhttp://a.test/,40,benthic,K2\nhttp://a.test/b,7,pelagic,K3\n';
  const { stderr } = await sh('frontier add f.db', { input, cwd: tempDir() });
  t.match(stderr, /^frontier[^\n]*"layer" in the input is read as .*rename it\n$/);
});
