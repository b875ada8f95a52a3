import t from 'tap';
import { ndjson, sh } from '../../support/run.ts';

const PROSE = {
  en: 'The hawk moths came to the lamp soon after dusk, and we counted them until the morning was near. ',
  de: 'Die Schwärmer kamen kurz nach der Dämmerung an die Lampe, und wir zählten sie bis zum frühen Morgen. ',
  fr: 'Les sphinx sont venus à la lampe peu après le crépuscule, et nous les avons comptés pendant la nuit. ',
};
const linked = (data: unknown) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
const published = (time: string) => `<meta property="article:published_time" content="${time}">`;
const DAY = '2020-03-04';

const page = ({ lang = 'en', path = 'hawks', head = '', top = '', under = '', end = '', after = '' }) => ({
  url: `https://nightlife.example/${path}`,
  content_type: 'text/html',
  body: `<html lang=${lang}><title>Hawk moths – Night Life</title>${head}
    <header>${top}<h1><a href="/">Night Life</a></h1><nav>${'<p><a href=/a>Menu</a>'.repeat(4)}</nav></header>
    <article><h2>Hawk moths</h2>${under}${`<p>${PROSE[lang.slice(0, 2)].repeat(4)}</p>`.repeat(12)}${end}</article>${after}`,
});

const CASES: [Parameters<typeof page>[0], object][] = [
  [
    { under: '<p class=author><span class=firstname>Anke</span> <span class=surname>Roth</span></p>' },
    { author: 'Anke Roth' },
  ],
  [{ lang: 'de', under: `<p>Bonn, 4. März 2020 – ${PROSE.de.repeat(4)}</p>` }, { date: DAY }],
  [{ lang: 'de', under: `<p>Am 4. März 2020 geschah es. ${PROSE.de.repeat(4)}</p>` }, {}],
  [{ head: published(DAY), under: `<p>BONN (March 1, 2020) — ${PROSE.en}</p>` }, { date: DAY }],
  [{ lang: 'de', path: '2020/03/falter/', under: '<p><b>Mrz</b> <b>04</b></p>' }, { date: DAY }],
  [{ lang: 'de', under: '<p><b>Mrz</b><b>04</b><b>2020</b></p>' }, { date: DAY }],
  [{ path: '2020/03/hawks/', under: '<p>Updated May 5</p>' }, {}],
  [{ lang: 'de', under: '<p class=date>04 Mrz 20</p>' }, { date: DAY }],
  [
    { lang: 'de', under: '<p>Von Dr. med. Anke Roth am 4.3.20</p>' },
    { author: 'Dr. med. Anke Roth', date: DAY },
  ],
  [{ under: '<p><a href=/2020/03/04/>Wednesday</a></p>' }, { date: DAY }],
  [{ under: `<p><span itemprop=datePublished content=${DAY}>Long ago</span></p>` }, { date: DAY }],
  [{ head: '<link rel=canonical href=https://nightlife.example/2020/03/04/hawks>' }, { date: DAY }],
  [{ end: `${'<p><a href=/s>Share</a></p>'.repeat(40)}<p>Posted on 4 March 2020</p>` }, { date: DAY }],
  [{ lang: 'de', after: '<h3>2 Antworten</h3><p>Bea sagt:</p><p>5. März 2020</p>' }, {}],
  [{ under: '<p>Aki Ito</p><p>4 March 2020</p>' }, { author: 'Aki Ito', date: DAY }],
  [{ under: '<p class=topic>Field Notes</p><p>4 March 2020</p>' }, { date: DAY }],
  [{ under: '<p>By <a href=/u>Aki Ito</a> Night Gardener</p>' }, { author: 'Aki Ito' }],
  [{ under: '<p>By Aki Ito, Staff Writer | March 4, 2020</p>' }, { author: 'Aki Ito', date: DAY }],
  [
    { under: '<p>By Aki Ito and Bea van Roy on 4 March 2020</p>' },
    { author: 'Aki Ito; Bea van Roy', date: DAY },
  ],
  [{ under: '<p>Aki Ito · 4 March 2020</p>' }, { author: 'Aki Ito', date: DAY }],
  [
    { lang: 'de', under: '<p>Veröffentlicht am 4. März 2020 von <a href=/u>anke</a></p>' },
    { author: 'anke', date: DAY },
  ],
  [
    { lang: 'de', under: '<p>Von Anke Roth</p><p>Stand: 04.03.2020</p>' },
    { author: 'Anke Roth', modified: DAY },
  ],
  [
    {
      lang: 'de',
      end: '<p class=postmetadata>Dieser Beitrag wurde am 04.03.20 von Anke Roth veröffentlicht.</p>',
    },
    { author: 'Anke Roth', date: DAY },
  ],
  [
    { lang: 'de', under: '<p>von anke am 4. März 2020</p>' },
    { author: 'anke', date: DAY },
  ],
  [{ lang: 'de', under: '<div class=date><div>04</div><div>Mrz</div><div>2020</div></div>' }, { date: DAY }],
  [{ under: '<p class=author-date>May 4</p><p>Written by Aki Ito</p>' }, { author: 'Aki Ito' }],
  [{ head: published('2024-01-01T12:00:00Z'), under: '<p>Published March 4, 2020</p>' }, { date: DAY }],
  [{ lang: 'de', under: '<p>Von Berlin nach Hamburg</p>' }, {}],
  [
    { lang: 'fr', under: '<p>Publié le 04/03/2020 par Léa Roy</p>' },
    { author: 'Léa Roy', date: DAY },
  ],
  [{ lang: 'en-US', under: '<p>03/04/2020</p>' }, { date: DAY }],
  [{ under: '<p>03/04/2020</p>' }, {}],
  [
    { under: '<p>Updated 5 May 2021, first published 4 March 2020</p>' },
    { date: DAY, modified: '2021-05-05' },
  ],
  [{ under: '<p>Updated <time datetime=2020-03-04>last week</time></p>' }, { modified: DAY }],
  [{ under: '<p>Photo by Aki Ito</p><p>Reviewed by Bea Roy</p>' }, {}],
  [{ under: '<p class=author>admin</p>', head: '<meta name=author content="Night Life">' }, {}],
  [{ top: '<p>Thursday, 7 January 2021</p>' }, {}],
  [
    {
      after: '<div id=comments><p class=author>Bea Roy</p><time datetime=2021-05-05>5 May 2021</time></div>',
    },
    {},
  ],
  [{ after: '<div class=related><p>By Bea Roy, 5 May 2021</p></div>' }, {}],
  [{ path: 'news/2020-03-04-hawks' }, { date: DAY }],
  [{ head: published('2020-03-05T02:00:00Z'), under: '<p>March 4, 2020</p>' }, { date: DAY }],
  [{ head: linked({ '@type': 'VideoObject', uploadDate: `${DAY}T10:00` }) }, { date: DAY }],
  [
    { head: linked({ '@type': 'Article', author: 'By Aki Ito, PhD', dateModified: DAY }) },
    { author: 'Aki Ito', modified: DAY },
  ],
  [{ lang: 'de', under: '<p class=date>4.3.20, 10:12 Uhr</p>' }, { date: DAY }],
  [{ lang: 'de', under: '<p class=date>Mi, 04. Mär 20</p>' }, { date: DAY }],
  [{ lang: 'de', under: '<p class=meta>Version 4.3.20</p>' }, {}],
  [{ lang: 'de', under: '<p>4.&thinsp;3.&thinsp;2020</p>' }, { date: DAY }],
  [{ lang: 'de', under: `<p>04.03.2020 ${PROSE.de.repeat(4)}</p>` }, { date: DAY }],
  [{ lang: 'de', under: `<p>${PROSE.de}(04.03.2020)</p>` }, { date: DAY }],
  [{ under: '<p><b>Moths</b><b>March 4, 2020</b><b>10:12</b></p>' }, { date: DAY }],
  [{ path: '2020/3/4/hawks' }, { date: DAY }],
  [{ path: '2020/march/04/hawks' }, { date: DAY }],
  [{ lang: 'de', after: '<div><h3>Kommentare</h3><p>Von Jan Berg am 5. Mai 2020</p></div>' }, {}],
  [{ lang: 'de', after: '<div><h3>Ähnliche Beiträge</h3><p class=date>5. Mai 2020</p></div>' }, {}],
  [{ lang: 'de', end: '<div><h3>Ähnliche Beiträge</h3></div><p class=date>4. März 2020</p>' }, { date: DAY }],
  [{ under: '<p>Started by moth7</p>' }, { author: 'moth7' }],
  [{ under: '<p>Ends the count started by countMoths.</p>' }, {}],
  [{ under: '<p>By default, the lamp listens on port 10000.</p>' }, {}],
  [
    { lang: 'de', under: '<p>Von anke, 04.03.2020</p>' },
    { author: 'anke', date: DAY },
  ],
  [{ under: '<p>Last post by <a href=/u>Bea Roy</a></p>' }, {}],
  [{ under: '<p>Field Notes | <a href=/tag/karl-may>Karl May</a> | 4 March 2020</p>' }, { date: DAY }],
  [{ after: '<div class=sidebar><a href=/author/a>Aki Ito</a></div>' }, { author: 'Aki Ito' }],
  [{ lang: 'de', under: '<p>von Anke</p>' }, { author: 'Anke' }],
  [{ lang: 'de', under: '<p>von Herzen</p>' }, {}],
  [{ lang: 'de', under: '<h3>Von Null Auf Hundert</h3>' }, {}],
  [{ lang: 'de', under: '<p><a href=/?author=2>frau eule</a></p>' }, { author: 'frau eule' }],
  [{ lang: 'de', under: '<p>Autor*innen: Anke Roth, Jan Berg</p>' }, { author: 'Anke Roth; Jan Berg' }],
  [{ lang: 'de', end: '<p class=author-box><a href=/author/a>Alle Beiträge</a></p>' }, {}],
  [{ lang: 'de', end: '<p>Ansprechpartnerin:</p><p>Anke Roth</p>' }, {}],
  [{ under: '<p>Reviewed by</p><p><a href=/author/b>Bea Roy</a></p>' }, {}],
  [
    { under: '<p>By Aki Ito and Bea Roy</p>', head: linked({ '@type': 'Article', author: 'Aki Ito' }) },
    { author: 'Aki Ito; Bea Roy' },
  ],
  [
    { lang: 'de', under: '<p>Am 05.05.2021 aktualisiert, am 04.03.2020 veröffentlicht</p>' },
    { date: DAY, modified: '2021-05-05' },
  ],
  [{ under: '<p>5 May 2021</p>', end: '<p>Originally published on 4 March 2020</p>' }, { date: DAY }],
  [{ under: '<p>Written by Bea van Roy:</p>' }, { author: 'Bea van Roy' }],
  [{ under: '<p class=authorized>Lamp Dealer</p><p id=csv.writer>csv</p>' }, {}],
  [{ under: '<p>Frees a table created by countMoths.</p>' }, {}],
  [{ under: '<p>This post was first written by Aki Ito.</p>' }, { author: 'Aki Ito' }],
  [{ lang: 'de', under: '<ul><li>Autor: Jan Berg<li>Verlag: Nacht<li>Erschienen: 01.02.2019</ul>' }, {}],
  [{ lang: 'de', under: '<p>von Jan Berg</p><p>Nachtverlag, 200 Seiten</p>' }, {}],
  [
    { lang: 'de', under: '<p>von Anke Roth</p><p>Autor: Jan Berg<br>Verlag: Nacht</p>' },
    { author: 'Anke Roth' },
  ],
  [{ lang: 'de', under: '<p>Wann: 5. Mai 2020, 19 Uhr</p>' }, {}],
  [{ lang: 'de', end: '<p>Nachtrag vom 5. Mai 2021:</p>' }, { modified: '2021-05-05' }],
  [{ end: '<div class=prev-post><a href=/a>Eggs</a> <span class=date>1 March 2020</span></div>' }, {}],
  [
    { under: '<p><time class=updated>5 May 2021</time> <time>4 March 2020</time></p>' },
    { date: DAY, modified: '2021-05-05' },
  ],
  [{ under: '<p>By the Lamp Team</p>' }, { author: 'the Lamp Team' }],
  [{ under: '<p>By Aki (Sato) Ito</p>' }, { author: 'Aki Ito' }],
  [{ end: '<p>Written by</p><p>AI</p><p>Aki Ito</p>' }, { author: 'Aki Ito' }],
  [{ under: '<p><a href=/team/aki>Aki Ito</a></p>' }, { author: 'Aki Ito' }],
  [{ under: '<p>Aki Ito</p>', end: '<h5>Aki Ito</h5><p>Counts moths.</p>' }, { author: 'Aki Ito' }],
  [{ under: '<p>Field Notes</p>' }, {}],
  [{ under: '<p>Received 4 March 2020</p>' }, {}],
  [
    { under: '<p>Updated 5 May 2021</p>', head: linked({ '@type': 'Article', dateModified: DAY }) },
    { modified: '2021-05-05' },
  ],
  [{ after: '<h3>2 thoughts on “Hawk moths”</h3><p>By Bea Roy on 5 May 2021</p>' }, {}],
  [{ lang: 'de', under: '<p>Von Anke Roth/Jan Berg/dpa</p>' }, { author: 'Anke Roth; Jan Berg' }],
  ...[
    { under: '<p>Eine Rezension von Anke Roth</p>' },
    { under: '<p>Ein Blogbeitrag von Anke Roth</p>' },
    { under: '<p>Von Rechtsanwältin Anke Roth</p>' },
    { under: '<p>Text: Anke Roth Fotos: Jan Berg</p>' },
    { under: '<p>Kategorie: Falter Autor: Anke Roth</p>' },
    { under: '<p>Veröffentlicht in Falter von Anke Roth</p>' },
    { under: '<p>vor 3 Jahren von Anke Roth Keine Kommentare</p>' },
    { under: '<p>Anke Roth</p>' },
    { under: '<p class=caption>Von Anke Roth</p>' },
    { under: '<p>Von Anke Roth</p>', head: linked({ '@type': 'Article', author: 'Jan Berg' }) },
    { end: '<p>(Anke Roth)</p>' },
    { head: '<meta name=author content="© Anke Roth, anke@nightlife.example">' },
    { head: linked({ '@type': 'Article', creator: 'Anke Roth' }) },
    {
      under: '<p>von Jan Berg</p>',
      end: '<p>Anke Roth</p>',
      head: linked({ '@type': 'Article', author: 'Anke Roth' }),
    },
    { end: '<p>(Text: Anke Roth)</p>' },
    { end: '<p>Das Interview führte Anke Roth.</p>' },
    { under: '<p>Text und Fotos: Anke Roth</p>' },
    { under: '<p>Von unserer Redakteurin Anke Roth</p>' },
    { under: `<p>${PROSE.de}Von Anke Roth</p>` },
    { under: `<p>Von Anke Roth<br>${PROSE.de.repeat(4)}</p>` },
    { end: `<p>${PROSE.de.repeat(5)}<br>Autorin: Anke Roth</p>` },
    { end: '<p>Dieser Eintrag wurde von Anke Roth unter Falter veröffentlicht.</p>' },
    { end: '<h3>Über die Autorin</h3><h4>Anke Roth</h4>' },
    { end: '<div class=author-info><h2>Über Anke Roth</h2></div>' },
    { head: '<meta name=author content="Anke Roth"><meta property=og:site_name content="Anke Roth">' },
  ].map((parts): (typeof CASES)[0] => [{ lang: 'de', ...parts }, { author: 'Anke Roth' }]),
  ...['04.03.2020 | Anke Roth', 'Anke Roth am 4. März 2020', 'Von Anke Roth Mittwoch, 4. März 2020'].map(
    (line): (typeof CASES)[0] => [
      { lang: 'de', under: `<p>${line}</p>` },
      { author: 'Anke Roth', date: DAY },
    ],
  ),
];

t.test('what a reader finds beside the headline', async (t) => {
  const input = ndjson(CASES.map(([parts]) => page(parts)));
  const { records } = await sh('extract --fields title,author,date,modified', { input });
  for (const [at, [parts, facts]] of CASES.entries())
    t.same(records[at], { title: 'Hawk moths', ...facts }, JSON.stringify(parts));
});

t.test("a short post does not get its first comment's date", async (t) => {
  const body = `<h1>Falter</h1><p>${PROSE.de.repeat(4)}</p><h3>2 Kommentare</h3><p>Jan sagt:</p><p>5. März 2020</p>`;
  const input = ndjson([{ url: 'https://nightlife.example/falter', content_type: 'text/html', body }]);
  t.same((await sh('extract --fields title,date', { input })).records, [{ title: 'Falter' }]);
});

t.test("the names and dates of a product's reviews are not the page's", async (t) => {
  const body = `<meta property=og:type content=product>${linked({ '@type': 'Product', name: 'Lamp' })}<h1>Lamp</h1>
    <p class=price>$20</p><button>Add to cart</button>${`<p>${PROSE.en}</p>`.repeat(12)}<p>Written by Bea Roy on 5 May 2021</p>`;
  const input = ndjson([{ url: 'https://nightlife.example/products/lamp', content_type: 'text/html', body }]);
  t.same((await sh('extract --fields title,author,date', { input })).records, [{ title: 'Lamp' }]);
});

t.test('the title is the same whichever fields and text are asked for', async (t) => {
  const bodies = [
    '<title>Night Life: Hawk moths</title><h1><a href=/blog/>Night Life</a></h1><h3>Hawk moths</h3>',
    '<title>Dusk » Blog Archive » Hawk moths</title><h1>Dusk</h1><h2>Hawk moths</h2>',
    '<title>Hawk moths | Field Notes by Night Weekly</title><h1>Field Notes by Night Weekly</h1><h2>Hawk moths</h2>',
    '<title>Night Life</title><h2>Search</h2><h2 class=entry-title>Hawk moths</h2>',
    '<title>Hawk moths - Nightlife</title><h1><a href=/other>More moths</a></h1>',
    '<title>Hawk moths</title><h1>Hawk moths<br>4 March</h1>',
    '<title>Dusk Notes: Hawk moths</title><h1>Dusk Notes</h1><h2><a href=hawks>Hawk moths</a></h2>',
    '<title>Hawk moths at Dusk Notes</title><h1>Dusk Notes</h1><h2><a href=hawks>Hawk moths</a></h2>',
    '<title>Hawk moths ⋆ Nightlife</title>',
    '<title>Hawk moths at the lamp - The Nightlife Forum</title>',
  ];
  const url = 'https://nightlife.example/blog/hawks';
  const input = ndjson(bodies.map((body) => ({ url, content_type: 'text/html', body })));
  for (const options of ['', '--fields title', '--text full --fields title,text']) {
    const { records } = await sh(`extract ${options}`, { input });
    t.same(
      records.map(({ title }) => title),
      [...Array(9).fill('Hawk moths'), 'Hawk moths at the lamp'],
    );
  }
});
