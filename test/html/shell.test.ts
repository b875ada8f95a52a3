import t from 'tap';
import { emptinessOf } from '../../lib/html/shell.ts';

const SCRIPT = '<script src=/app.js></script>';
const STORY = 'The garden tiger is a moth of damp meadows, and its larva is the woolly bear. '.repeat(3);
const MENU = `<nav>${'<a href=/a>Another section</a>'.repeat(20)}</nav>`;
const INDEX = `<ul>${'<li class=entry><a href=/a><code>moth</code>s</a></li>\n'.repeat(300)}</ul>`;

const PAGES = {
  shell: [
    `<title>App</title><div id="root"></div>${SCRIPT}`,
    `<body>${SCRIPT}`,
    `<app-root>Loading...</app-root>${SCRIPT}`,
    `<noscript>You need to enable JavaScript to run this app.</noscript><img src=logo.png>${SCRIPT}`,
    `<header><a href=/>Home</a></header><h1>Moths</h1><div id=app><div class=spinner></div></div>${SCRIPT}`,
    `<DIV ID=__next> </DIV><!-- ${STORY} --><SCRIPT>const text = '<p>${STORY}'</SCRIPT>`,
  ],
  sparse: [
    `${MENU}<main></main>${SCRIPT}`,
    `<p>Search by name.<div id=search-results></div><div class=footer>${STORY}</div>${SCRIPT}`,
    `${MENU}<script>for (const quote of quotes) document.write(quote)</script>`,
    `<p>Prices<div id=prices></div>${SCRIPT}`,
    `${MENU}<p>Lädt die Daten…${SCRIPT}`,
    `${INDEX}<ul id=results></ul>${INDEX}${SCRIPT}`,
    `${INDEX}<li>Loading data…${INDEX}${SCRIPT}`,
  ],
  plain: [
    '',
    '<div id=root></div>',
    `<h1>Closed</h1><p>Back on Monday.${SCRIPT}`,
    `<h1>Not found</h1>${SCRIPT}`,
    `<p>Loading bay 3 is closed.${SCRIPT}`,
    `<img src=moth.jpg>${SCRIPT}`,
    `<a href=/big.jpg><img src=moth.jpg></a>${SCRIPT}`,
    `<form><input name=q></form>${SCRIPT}`,
    `${MENU}${SCRIPT}`,
    `${INDEX}${SCRIPT}`,
    `${INDEX}<li><a name=story>${STORY}</a><div id=app></div>${SCRIPT}`,
    `<meta http-equiv=refresh content="0; url=/home">${SCRIPT}`,
    '<script type="application/ld+json">{}</script><div id=root></div>',
    `<div id=root><p>${STORY}</div><div id=app></div>${SCRIPT}`,
    `<section id=main></section><noscript><p>${STORY.repeat(5)}</noscript>${SCRIPT}`,
  ],
};

for (const [expected, pages] of Object.entries(PAGES)) {
  for (const html of pages) {
    const { isShell, mayGrow } = emptinessOf(html) ?? {};
    t.equal(isShell ? 'shell' : mayGrow ? 'sparse' : 'plain', expected, `${expected}: ${html.slice(0, 70)}`);
    const undecoded = emptinessOf(Buffer.from(html).toString('latin1'), true);
    if (expected !== 'plain') t.ok(undecoded?.mayGrow, 'and its bytes tell as much');
  }
}

const sparse = `<p>${'蛾'.repeat(100)}<div id=root></div>${SCRIPT}`;
t.ok(emptinessOf(Buffer.from(sparse).toString('latin1'), true), 'bytes are not counted as characters');
