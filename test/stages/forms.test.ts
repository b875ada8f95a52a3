import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import t from 'tap';
import { fetchPolite, forms } from '../../lib/index.ts';
import { requestKey } from '../../lib/records/request.ts';
import { namesFor, serveCatalogue } from '../support/form-sites.ts';
import { ndjson, parseNdjson, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const url = 'https://example.org/a/page?old=1';
const fill = async (body, options, more = {}) =>
  (await Array.fromAsync(forms([{ url, body, content_type: 'text/html', ...more }], options)))[0];

t.test('a form is filled in as the HTML standard says', async (t) => {
  const html = `<input name=outside form=f value=1><form id=f action="find?gone=1#x">
    <input type=hidden name=h value="a b"><input name=q><input name=off disabled value=x><input value=nameless>
    <fieldset disabled><legend><input name=legend value=1></legend><input name=shut value=1></fieldset>
    <input type=checkbox name=c checked><input type=checkbox name=d value=1>
    <input type=radio name=r value=1 checked><input type=radio name=r value=2 checked>
    <select name=s><option disabled>none<option> Big  moth <option value=2>Two</select>
    <select name=m multiple><option selected>x<option>y<option>z</select><textarea name=t>\na\nb</textarea>
    <input type=reset name=reset><button name=go value=1>Go</button><input type=image name=map formaction=/map></form>`;
  const start = 'https://example.org/a/find?outside=1&h=a+b';
  t.equal(
    (await fill(html, { set: ['q=é&'] })).url,
    `${start}&q=%C3%A9%26&legend=1&c=on&r=2&s=Big+moth&m=x&t=a%0D%0Ab&go=1`,
  );
  t.equal(
    (await fill(html, { set: ['c=', 'd=1', 'r=1', 's=Two', 'm=z', 'm=y'], submit: '[name=map]' })).url,
    'https://example.org/map?outside=1&h=a+b&q=&legend=1&d=1&r=1&s=2&m=y&m=z&t=a%0D%0Ab&map.x=0&map.y=0',
  );
  const inTable =
    '<table><form method=post><tr><td><input name=q></td></tr></form></table><input name=stray>';
  t.same(await fill(inTable, { set: ['q=1'] }, { id: 7 }), {
    url,
    rel: 'form',
    parent: url,
    id: 7,
    request: { method: 'POST', form: { q: '1' } },
  });
  t.same(await fill('<form id=a><select name=s><option value=1>One</select></form>', {}), {
    url,
    form: 'form[id="a"]',
    action: url,
    form_method: 'GET',
    controls: [{ name: 's', type: 'select', value: '1', choices: [{ value: '1', label: 'One' }] }],
  });
});

t.test('nothing is guessed', async (t) => {
  const two =
    '<form action=/find><input name=q><select name=s><option>a</select></form><form action=/post><input name=q><input type=password name=p></form>';
  for (const [options, message] of [
    [{ set: ['q=1'] }, '2 forms fit'],
    [{ set: ['nope=1'] }, 'no form has the fields "nope"'],
    [{ set: ['s=b'] }, '"s" has no choice "b"; it has "a"'],
    [{ form: '#none' }, 'no form matches'],
    [{ submit: 'input' }, 'no submit button'],
    [{ set: ['p=secret'] }, 'use --login'],
  ])
    t.match((await fill(two, options)).error, { code: 'bad_form', message });
  t.match(
    (await fill('<form action="http://127.0.0.1/">', { form: 'form' })).error.message,
    'private address',
  );
});

t.test('encodings and charsets arrive as a browser sends them', async (t) => {
  const form = (attributes) => ({
    headers: { 'content-type': 'text/html; charset=windows-1252' },
    body: `<form method=post action=/echo ${attributes}><input name=q><input type=hidden name=_charset_><input type=file name=f>`,
  });
  const { origin } = await serve(t, {
    '/legacy': form(''),
    '/plain': form('enctype=text/plain'),
    '/multipart': form('enctype=multipart/form-data accept-charset="nonsense utf-8"'),
    '/echo': async (request) => {
      const [body, type] = [await buffer(request), request.headers['content-type']];
      if (!type.startsWith('multipart')) return Buffer.from(body).toString('latin1');
      const data = await new Response(body, { headers: { 'content-type': type } }).formData();
      return `${data.get('q')} ${data.get('_charset_')} ${request.headers.referer}`;
    },
  });
  const { records } = await sh(
    `fetch-polite ${origin}/{legacy,plain,multipart} | forms --set 'q=é 蛾' | fetch-polite`,
  );
  t.same(records.map(({ body }) => body).sort(), [
    'q=%E9+%26%2334558%3B&_charset_=windows-1252&f=',
    'q=é &#34558;\r\n_charset_=windows-1252\r\nf=\r\n',
    `é 蛾 UTF-8 ${origin}/multipart`,
  ]);
});

t.test('a request is a part of every key, and goes no further than its own URL', async (t) => {
  const { origin } = await serve(t, {
    '/find': async (request) =>
      `<title>${request.method} ${await text(request)}</title><a href=/other>other</a>`,
    '/other': (request) => `<title>${request.method} other</title>`,
  });
  const url = `${origin}/find`;
  const requests = [
    undefined,
    { method: 'GET' },
    { form: { a: 1, b: 2 } },
    { method: 'post', form: { b: '2', a: '1' } },
    { body: { a: 2 } },
  ];
  const input = ndjson(requests.map((request) => ({ url, request })));
  const titles = ['GET', 'GET other', 'POST a=1&b=2', 'POST {"a":2}'];
  t.equal((await sh('dedupe', { input })).records.length, 3);
  for (const script of [
    'crawl -',
    'frontier add s && frontier run s "fetch-polite | links --keep | extract"',
  ])
    t.same((await sh(script, { input })).records.map(({ title }) => title).sort(), titles, script);

  const odd = await sh('fetch-polite', {
    input: ndjson([
      { url, method: 'POST' },
      { url, request: { method: 'POST', data: 1 } },
      { url, request: 'a loan' },
    ]),
  });
  t.same(odd.records.map(({ error, status }) => error?.code ?? status).sort(), [200, 200, 'bad_request']);
  t.match(odd.stderr, 'a GET is sent');
});

t.test('an API cannot smuggle a request in', async (t) => {
  const request = { method: 'DELETE' };
  const { origin } = await serve(t, {
    '/api': {
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify([{ url, request, links: [{ url, request }] }]),
    },
  });
  const [record] = (await sh(`fetch-api json --base-url ${origin}/api`)).records;
  t.same(
    [record.request, record.page_request, record.links],
    [undefined, request, [{ url, page_request: request }]],
  );
});

t.test("a spec follows each row's postback link, and never its Delete", async (t) => {
  const { origin, posts } = await serveCatalogue(t);
  const input =
    'layers:\n- {follow: form, set: {q: bee}}\n- {follow: td.do a, next: tr.pager a}\n- {fields: {name: h1}}';
  const { records } = await sh(`cat > spec; crawl ${origin} --spec spec`, { input });
  t.same(
    records
      .filter(({ layer }) => layer === 3)
      .map(({ rows }) => rows[0].name)
      .sort(),
    namesFor('bee').sort(),
  );
  t.equal(posts.length, 1 + 6 + 21);
});

t.test('a form that needs its cookies works across processes, and in a chain of calls', async (t) => {
  const { origin, paths } = await serveCatalogue(t);
  const { records } = await sh(
    `fetch-polite ${origin} | forms --set q=x | sed 's/"q":"x"/"q":"moth"/' | fetch-polite`,
  );
  t.match(records[0].body, 'moth 0');
  t.same(paths(), ['/', '/', '/', '/results']);
  const options = { delay: 0, stateDir: tempDir() };
  const [page] = await Array.fromAsync(
    fetchPolite(forms(fetchPolite([origin], options), { set: ['q=bee'] }), options),
  );
  t.match(page.body, 'bee 0');
  t.equal(paths().length, 7);
});

t.test("a row's form that is filled in again is still that row's, though the list has grown", async (t) => {
  const items = ['moth', 'bee'];
  const { origin } = await serve(t, {
    '/': () => {
      const rows = items.map(
        (id) =>
          `<form method=post action=/show id=${id}><input type=hidden name=id value=${id}><input type=hidden name=token value=t${items.length}></form>`,
      );
      items.unshift('newt');
      return { headers: { 'set-cookie': 'session=1' }, body: rows.join('') };
    },
    '/show': (request) => text(request),
  });
  const { records } = await sh(`fetch-polite ${origin} | forms --form '#bee' | fetch-polite`);
  t.same(
    records.map(({ body }) => body),
    ['id=bee&token=t3'],
  );
});

const ROWS = {
  'a hidden field': (item) =>
    `<form method=post action=/show><input type=hidden name=item value=${item}><input type=submit></form>`,
  'its address': (item) => `<form method=post action=/show?item=${item}><input type=submit></form>`,
  "a postback's number": (_, at) =>
    `<a href="javascript:__doPostBack('grid','Select$${at}')">Show the details</a>`,
  "a button's number": (_, at) => `<input type=submit name=ctl00$grid$ctl0${at}$show>`,
};
for (const [name, buttonOf] of Object.entries(ROWS)) {
  t.test(
    `a revisit follows a row that is told by ${name}, and gives none that is gone its neighbour's page`,
    async (t) => {
      const isShared = name.includes('number');
      let [items, session] = [['ant', 'bee', 'moth', 'newt', 'vole'], 0];
      const { origin } = await serve(t, async (request) => {
        if (request.method === 'POST') {
          const sent = decodeURIComponent(`${request.url} ${await text(request)}`);
          return `<h1>${/item=(\w+)/.exec(sent)?.[1] ?? items[/(?:Select\$|grid\$ctl0)(\d)/.exec(sent)[1]]}</h1>`;
        }
        if (request.url !== '/') return { status: 404 };
        const rows = items.map((item, at) => `<tr><td>${at + 1}<td>${item}<td>${buttonOf(item, at)}`);
        const table = `<table>${rows.join('')}</table>`;
        return isShared
          ? `<form method=post action=/show>${table}</form>`
          : { headers: { 'set-cookie': `visit=${++session}` }, body: table };
      });
      const cwd = tempDir();
      writeFileSync(
        join(cwd, 'spec.yaml'),
        "layers:\n  - fields: { item: 'td:nth-child(2)' }\n    follow: 'td a, td [type=submit]'\n  - fields: { name: h1 }\n",
      );
      async function night() {
        const { stderr } = await sh(`crawl ${origin}/ --spec spec.yaml --out out --revisit 0`, { cwd });
        const pages = parseNdjson(readFileSync(join(cwd, 'out'), 'utf8'));
        const nameAt = (url) =>
          pages.find((page) => page.url === url || `${page.url}${requestKey(page)}` === url)?.rows[0].name;
        const { rows } = pages.find(({ depth }) => !depth);
        t.same(
          [rows.map(({ item, urls }) => [item, nameAt(urls[0])]), pages.length - 1],
          [items.map((item) => [item, item]), items.length],
          stderr,
        );
        return stderr;
      }
      await night();
      items = ['ant', 'moth', 'newt', 'vole', 'wasp'];
      t.match(await night(), '1 new, 1 changed, 1 gone');
    },
  );
}

t.test('fetch-files keeps a file for each request, and sends no POST twice', async (t) => {
  const got = [];
  const { origin } = await serve(t, {
    '/export.csv': async (request) => ({
      headers: { 'content-type': 'text/csv', 'content-encoding': 'gzip' },
      body: gzipSync(`name\n${got[got.push(await text(request)) - 1]}\n`),
    }),
  });
  const cwd = tempDir();
  const asked = (body, more = {}) => ({ url: `${origin}/export.csv`, request: { body }, ...more });
  writeFileSync(join(cwd, 'in'), ndjson([asked('a'), asked('b'), asked('c', { md5: '0'.repeat(32) })]));
  for (const run of ['first', 'second']) {
    const { records } = await sh('fetch-files --dir files < in', { cwd });
    t.same(
      records.map(({ path, error }) => error?.code ?? readFileSync(resolve(cwd, path), 'utf8')).sort(),
      ['name\na\n', 'name\nb\n', 'wrong_checksum'],
      run,
    );
    t.same(got.toSorted(), ['a', 'b', 'c'], run);
  }
});
