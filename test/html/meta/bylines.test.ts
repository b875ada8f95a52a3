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
];

t.test('what a reader finds beside the headline', async (t) => {
  const input = ndjson(CASES.map(([parts]) => page(parts)));
  const { records } = await sh('extract --fields title,author,date,modified', { input });
  for (const [at, [parts, facts]] of CASES.entries())
    t.same(records[at], { title: 'Hawk moths', ...facts }, JSON.stringify(parts));
});
