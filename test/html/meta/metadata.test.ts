import t from 'tap';
import { readMain } from '../../../lib/html/main/index.ts';
import { Metadata } from '../../../lib/html/meta/metadata.ts';
import { Page } from '../../../lib/page/page.ts';

const of = (body: string, url = 'https://www.moths.example/a/b') =>
  new Metadata(new Page({ url, content_type: 'text/html', body }), {
    choice: () => readMain(body, url),
    isListing: () => false,
    language: () => 'en',
  });
const meta = (name: string, content: string) => `<meta name="${name}" content="${content}">`;
const linked = (data: unknown) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;

t.test('the title loses the name of its site only on evidence', async (t) => {
  for (const [title, rest, expected] of [
    ['Hawks - a key', '', 'Hawks - a key'],
    ['Hawks | Moths', '', 'Hawks'],
    ['Moths » Hawks - a key', '', 'Hawks - a key'],
    ['Hawks - Night Life', '<meta property="og:site_name" content="Night Life">', 'Hawks'],
    ['Hawks - Night Life', '<h1>Hawks<a href="#h">¶</a></h1>', 'Hawks'],
    ['Hawk moths - Night', '<h1>Night</h1>', 'Hawk moths - Night'],
    ['Night - Hawks', '<h1><a href="/">Night</a></h1>', 'Hawks'],
    ['Moths', '', 'Moths'],
    ['Hawks (Moths 2.1)', meta('Generator', 'makeinfo'), 'Hawks'],
    ['Hawks (large) at dusk (Moths (draft))', meta('Generator', 'makeinfo'), 'Hawks (large) at dusk'],
    ['Top (Moths 2.1)', meta('Generator', 'makeinfo'), 'Moths 2.1'],
    ['Walks', '<h1>Walks for seniors (60+)</h1>', 'Walks for seniors (60+)'],
    ['Buy lamps', '<h1>Lamps (500+)</h1>', 'Lamps'],
    [
      'Article | Hawks at dusk | Moths',
      '<h1>Subscribe now</h1><h1>Hawks seen at dusk</h1>',
      'Hawks seen at dusk',
    ],
    ['Hawks (Sphingidae)', '', 'Hawks (Sphingidae)'],
    ['Night life: Hawks', '<h1><span>Night life</span> Hawks</h1>', 'Night life: Hawks'],
    ['Buy lamps', '<h1>Lamps (12 items)</h1>', 'Lamps'],
    ['Light your garden', '<h1>Your privacy</h1>', 'Light your garden'],
    ['', '<h1>Hawks</h1>', 'Hawks'],
    [
      'Hawk moths of oak woods',
      '<h1>Hawk moths at night</h1>' + '<h1>Eggs</h1>'.repeat(4),
      'Hawk moths of oak woods',
    ],
    ['Journal', meta('citation_title', 'On hawks'), 'On hawks'],
  ]) {
    t.equal(of(`<title>${title}</title>${rest}`).title, expected, `${title} ${rest}`);
  }
  t.equal(of('<title>Night - Hawks</title><h1>Night</h1>', 'https://moths.example/hawks/').title, 'Hawks');
  const second = '<title>Hawks - Night</title><h1><a href=/hawks/>Hawks</a></h1>';
  t.equal(of(second, 'https://moths.example/hawks/2/').title, 'Hawks');
});

t.test('the address tells the headline from the name of the blog', async (t) => {
  const own = 'Schwärmer an der Lampe';
  for (const [title, rest] of [
    [`${own} – Im Garten`, `<h1 class=blog-title>${own}</h1>`],
    [`${own} – Im Garten`, `<h1 class=blog-title>Im Garten</h1><h2>${own}</h2>`],
    [`${own} – Im Garten`, `<h1>Im Garten <small>Notizen</small></h1><h2>${own}</h2>`],
    [`Im Garten: ${own}`, `<h1>Im Garten</h1><h3>${own}</h3>`],
    ['Im Garten', `<h1>Im Garten</h1><h2 class=entry-title>${own}</h2>`],
    [`Im Garten » Blog Archive » ${own}`, ''],
    [`Im Garten | ${own}`, ''],
    ['Detail - Im Garten', `<h1>${own}</h1>`],
    [own, '<h1>Schwär&shy;mer an der Lampe</h1>'],
  ]) {
    for (const path of ['schwaermer-an-der-lampe/', 'schwarmer-lampe.html', 'Schw%C3%A4rmer_an_der_Lampe/2'])
      t.equal(
        of(`<title>${title}</title>${rest}`, `https://moths.example/${path}`).title,
        own,
        `${title} ${rest} ${path}`,
      );
  }
});

t.test('an author at the end of the title is no site, if the site has another name', async (t) => {
  const head = `<title>Hawks - Chinua Obi</title>${meta('author', 'Chinua Obi')}`;
  t.equal(of(head + meta('og:site_name', 'Night Life')).author, 'Chinua Obi');
});

t.test('the address of one author does not hide the next', async (t) => {
  for (const names of [
    'Aki Ito, aki@moths.example, Bea Roy, bea@moths.example',
    'Aki Ito <aki@moths.example>, Bea Roy <bea@moths.example>',
    'Aki Ito https://moths.example/aki and Bea Roy',
  ])
    t.equal(of(meta('author', names)).author, 'Aki Ito; Bea Roy', names);
});

t.test('tags', async (t) => {
  const page = `${meta('Keywords', 'moths, Night life,,')}<meta property="article:tag" content="Moths">
    <a rel="category tag" href="/t">Hawks</a><a rel="tagline" href="/u">no</a>`;
  t.same(of(page).tags, ['moths', 'Night life', 'Hawks']);
  t.same(of('<p>none').tags, []);
});

t.test('a scholarly page', async (t) => {
  const page = of(
    `<base href="/files/">${meta('citation_author', 'Ito, A.')}${meta('citation_author', 'Roy, B.')}
    ${meta('author', 'The Press')}${meta('citation_doi', 'doi:10.5555/A;b')}${meta('citation_date', '2019/3')}
    ${meta('citation_pdf_url', '1.pdf')}${meta('citation_reference', 'x')}<link rel=canonical href="/1">`,
  );
  t.same(
    [page.author, page.date, page.doi, page.pdf_url, page.canonical],
    [
      'Ito, A.; Roy, B.',
      '2019-03',
      '10.5555/a;b',
      'https://www.moths.example/files/1.pdf',
      'https://www.moths.example/1',
    ],
  );
  t.same(page.citation, {
    author: ['Ito, A.', 'Roy, B.'],
    doi: 'doi:10.5555/A;b',
    date: '2019/3',
    pdf_url: '1.pdf',
  });
  t.equal(of(meta('citation_pdf_url', 'file:///a.pdf')).pdf_url, undefined);
  t.equal(of(meta('dc.identifier', 'urn:isbn:1')).doi, undefined);
});

t.test('JSON-LD', async (t) => {
  const graph = [
    { '@type': 'Review', author: 'A reader', datePublished: '2001-01-01' },
    {
      '@type': ['NewsArticle'],
      author: [{ '@id': '#a' }, 'Roy'],
      datePublished: '2020-05-06T23:00:00-08:00',
    },
    { '@type': 'Person', '@id': '#a', name: 'O&#039;Hara' },
  ];
  const page = of(
    `<script type="application/ld+json">{broken</script>${linked(null)}${linked({ '@graph': graph })}`,
  );
  t.same([page.author, page.date], ["O'Hara; Roy", '2020-05-06']);
  const article = JSON.stringify({ '@type': 'Article', author: { givenName: 'Aki', familyName: 'Ito' } });
  for (const json of [`/*<![CDATA[*/${article}/*]]>*/`, `<!-- [${article}] -->`, `${article};`])
    t.equal(of(`<script type="application/ld+json">${json}</script>`).author, 'Aki Ito', json);
});

t.test('weaker signs', async (t) => {
  const page = of(`${meta('article:author', 'https://a.example/ito')}<a rel=author href=/i>By Ito</a>
    <time datetime="PT5M"></time><time datetime="2018-02-03">x</time>${meta('og:description', ' A\n key ')}`);
  t.same([page.author, page.date, page.description], ['Ito', '2018-02-03', 'A key']);
  t.equal(of('<time datetime=2024-01-01></time><time datetime=2018-02-03></time>').date, undefined);
  t.equal(of('', 'https://a.example/2017/08/09/hawks').date, '2017-08-09');
});

t.test('a post that is taken for a listing keeps its date if its address is that of a post', async (t) => {
  const body = meta('date', '2020-03-04');
  const reading = { choice: () => undefined, isListing: () => true, language: () => 'en' };
  const dates = ['hawks/', '04/hawks.html', '', '04/', 'page/2/'].map((rest) => {
    const url = `https://moths.example/2020/03/${rest}`;
    return new Metadata(new Page({ url, content_type: 'text/html', body }), reading).date;
  });
  t.same(dates, ['2020-03-04', '2020-03-04', undefined, undefined, undefined]);
});

t.test("the title's dash parts the two lines of a heading", async (t) => {
  t.equal(of('<title>Hawks - A key</title><h1>Hawks <small>A key</small></h1>').title, 'Hawks - A key');
});

t.test('a person in one meta element is taken over a publisher in another', async (t) => {
  const head = meta('author', 'Allgemeine Zeitung') + meta('og:article:author', 'Anke Roth');
  t.equal(of(`${head}<h1>Hawks</h1>`).author, 'Anke Roth');
  const rare = `${head}<h1>Hawks</h1><p>Anke Roth</p>`.replaceAll('Anke', 'Tjark');
  t.equal(of(rare).author, 'Tjark Roth');
});
