/** Each reader of outside input, driven as the commands drive it. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptinessOf } from '../../lib/html/shell.ts';
import { RobotsTxt } from '../../lib/http/rules/robots-txt.ts';
import { pageRecord } from '../../lib/page/from-response.ts';
import { Page } from '../../lib/page/page.ts';
import { pagesOf, readPageBatches } from '../../lib/page/read.ts';
import { readUrls } from '../../lib/records/read/lists.ts';
import corpus, { type TextForm } from '../../lib/stages/corpus/stage.ts';
import extract from '../../lib/stages/extract/stage.ts';
import forms from '../../lib/stages/forms/stage.ts';
import { outlineOf } from '../../lib/stages/forms/walls.ts';
import links from '../../lib/stages/links/stage.ts';
import type { Stage } from '../../lib/stages/stage.ts';
import { splitCitation } from '../../lib/stages/taxa/citation.ts';
import { parseName } from '../../lib/stages/taxa/name.ts';
import { dateIn } from '../../lib/text/dates.ts';
import { numberIn } from '../../lib/text/numbers.ts';
import { rowsOfText } from '../../lib/stages/taxa/text.ts';
import { fingerprintText } from '../../lib/text/fingerprint.ts';
import { detectLanguage } from '../../lib/text/language.ts';
import { BINS, sketchText } from '../../lib/text/sketch.ts';
import { WordCounter } from '../../lib/stages/words/counter.ts';
import { wordList } from '../../lib/stages/words/list.ts';
import { docxOf, odtOf } from '../support/office.ts';
import { drawnPdf } from '../support/pdf.ts';
import { tempDir } from '../support/run.ts';
import type { Reader } from './cases.ts';
import * as samples from './samples.ts';

const { split } = samples;
const env = { isInLoop: false, warn() {}, onBadInput() {} };

/** Returns a function that takes a response's body through a stage. */
async function through<Options, Tally>(stage: Stage<Options, Tally>, options: Options, fields?: string[]) {
  const step = await stage.create(options, { ...env, fields });
  return async (body: string | Buffer, type = 'text/html') => {
    const response = { body: Buffer.from(body), headers: { 'content-type': type } };
    const pages = await step(new Page(pageRecord({ input: { url: 'http://a.example/b' }, response })));
    return pages.map(({ record }) => record);
  };
}

const file = join(tempDir(), 'input');
function saved(text: string) {
  writeFileSync(file, text);
  return [file];
}

const html = (read: Reader['read']): Reader => ({ samples: samples.HTML, pieces: samples.HTML_PIECES, read });
const linksIn = await through(links, {});
const formIn = await through(forms, { form: '#f' });
const documentIn = await through(extract, { markdown: true, blocks: true });
const PAGE = samples.HTML.join('');
const SELECT = split(`a[]=div p|b[]=li:nth-child(odd) + li|c[]=div:has(> a):contains(e)|d[]=.b a[href*=x]|
  e[]=a::url|f=body::html|g[]=td:last-of-type, b:only-child`);
const LAYER = {
  fields: { genus: 'h2', species: 'li, i', year: 'b' },
  labelled: 'a',
  follow: 'li, p',
  next: '[rel]',
};

const shop = (read: Reader['read']): Reader => ({
  samples: samples.SHOPS,
  pieces: [
    ...samples.HTML_PIECES,
    ...split(
      '<th>¤|<th>a|<tr>| colspan=99| rowspan=99|<b itemscope itemprop=a>| itemref=o|url(|, a 1w|<sup>1|<del>',
    ),
  ],
  read,
});
const ENDINGS = split(
  'a[]=p, td::number|b[]=time, p::date|c[]=img::url|d[]=script::json(@graph.offers.price)|e[]=td::re(\\d+)',
);

/** A page as a document, and that in one form of a corpus. */
function corpusAs(as: TextForm): Reader {
  const step = corpus.create({ as }, env);
  return html(async (body) =>
    (await documentIn(body)).flatMap((record) => step(new Page(record)).map((item) => item.record)),
  );
}

export const readers: Record<string, Reader> = {
  links: html(linksIn),
  forms: html((body) => formIn(`<form method=post id=f><input name=q>${body}`)),
  loginPage: html((body) => outlineOf(body)),
  shell: html((body) => [emptinessOf(body)]),
  document: html(documentIn),
  docx: {
    samples: [
      '<w:p><w:pPr><w:pStyle w:val="H"/></w:pPr><w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>a¤</w:t></w:r><m:oMath><m:d><m:e><m:r><m:t>x+1</m:t></m:r></m:e></m:d></m:oMath></w:p>',
    ],
    pieces: split('<w:p>|</w:p>|<m:oMath>|<m:nary/>|<w:pict><w:txbxContent>|<w:fldSimple>|<!--'),
    read: (text) => documentIn(docxOf(text)),
  },
  odt: {
    samples: [
      '<text:h>a</text:h><text:list><text:list-item><text:p>b<text:s text:c="3"/><text:note><text:note-citation>¤</text:note-citation><text:note-body><text:p>c</text:p></text:note-body></text:note></text:p></text:list-item></text:list>',
    ],
    pieces: split('<text:list>|<text:span>|</text:p>|<table:table><table:table-row><table:table-cell>|<!--'),
    read: (text) => documentIn(odtOf(text)),
  },
  pdf: {
    samples: ["BT /F1 10 Tf 1 TL 9 800 Td (The warbler builds its nest ¤ in reed-) ' (beds.) ' (a) Tj ET "],
    pieces: split(
      "(a-) '|(a¤) Tj |0 -1 Td |-9 0 Td |/F1 ¤ Tf |4 Ts |[(\\310) 444 (u)] TJ |0 1 -1 0 99 99 Tm ",
    ),
    read: (text) => documentIn(drawnPdf([text])),
  },
  untyped: html((body) => documentIn(body, body.includes('<?xml') ? 'application/xml' : '')),
  'full-text': html(await through(extract, { text: 'full', markdown: true })),
  select: html(await through(extract, { select: SELECT })),
  first: html(await through(extract, { select: ['a=h1, h2', 'b=p > code'] })),
  each: html(
    await through(extract, { each: 'li, tr, div', select: ['a=> a::url', 'b=b:nth-child(2)', 'c='] }),
  ),
  layer: html(
    await through(extract, { spec: { content: JSON.stringify({ layers: [{ ...LAYER, then: 1 }] }) } }),
  ),
  endings: shop(await through(extract, { select: ENDINGS })),
  xpath: shop(
    await through(extract, { select: ['a[]=//tr[td > 0]/td[1]/text()', 'b=//*[contains(@id, "o")]/@id'] }),
  ),
  table: shop(await through(extract, { table: 'table' })),
  microdata: shop(await through(extract, {}, ['jsonld', 'microdata'])),
  assets: shop(await through(links, { assets: true })),
  vertical: corpusAs('vertical'),
  tei: corpusAs('tei'),
  value: {
    samples: samples.NUMBERS_AND_DATES,
    pieces: split('1|1.|,000| 000|$|€|²|-|May |2020|/|٣|𝟗'),
    read: (text) => [numberIn(text, () => 'de'), dateIn(text, 'en-GB')],
  },
  'value-selector': {
    samples: samples.VALUE_SELECTORS,
    pieces: split('(|)|[|//*|/..| or 1| > 1|::re(|::json(|::number|.a|\\'),
    read: async (text) => (await through(extract, { select: [text] }))(PAGE),
  },
  selector: {
    samples: samples.SELECTORS,
    pieces: split(':has(|:not(|:is(| *| > | ~ | + |, p|::|::attr(|:nth-child(| of |[a|\\|:empty| div'),
    read: async (text) => (await through(extract, { select: [text] }))(PAGE),
  },
  spec: {
    samples: samples.SPECS,
    pieces: split('- |: |  |&a |*a|!!binary |? |#a|---\n|>\n|follow: |fields: |then: |a¤: p\n|<<: '),
    read: async (content) => (await through(extract, { spec: { content } }))(PAGE),
  },
  feed: {
    samples: samples.FEEDS,
    pieces: split(
      '<url>|</url>|<item>|<a>|</a>|<a/>|<!--|-->|<?x>|<![CDATA[|&amp;|&#| a¤="b"|<a xml:base="b/">|http://|../|1 May ',
    ),
    read: (body) => linksIn(body, 'application/xml'),
  },
  warc: {
    samples: samples.WARCS,
    pieces: split(
      '\r\n|\r\n\r\n|WARC/1.0\r\n|HTTP/1.1 100 Continue\r\n\r\n|a: b\r\n|Content-Encoding: gzip\r\n|1\r\na\r\n|ffffffff|-1',
    ),
    async read(text) {
      const withLength = (record: string) =>
        record.replace('§', String(Buffer.byteLength(record.slice(record.indexOf('\r\n\r\n') + 4, -4))));
      const batches = readPageBatches(
        saved(
          text
            .split(/(?=WARC\/1)/)
            .map(withLength)
            .join(''),
        ),
        env,
      );
      return Array.fromAsync(batches, (batch) => pagesOf(batch, env.onBadInput).map(({ record }) => record));
    },
  },
  list: {
    samples: samples.LISTS,
    pieces: split('url|,|""|\r\n|# | #|http://|a¤,|{"a":|[|1e9|\\u'),
    read: (text) => Array.fromAsync(readUrls(saved(text), env)),
  },
  name: {
    samples: samples.NAMES,
    pieces: split(' var. | x | × |Aus | bus| L.|, 1758| (|) | & |[1]|†| sp.| subgen. |1. | et al.'),
    read: (text) =>
      [undefined, 'genus', 'subspecies'].map((rank) =>
        splitCitation(parseName(text, { rank, genus: 'Bus', species: 'Bus cus' }).citation),
      ),
  },
  checklistText: {
    samples: [
      'Buthidae\n1. Aus bus Roe, 1915\nDistribution: Goa.\nSynonyms: Aus cus; A. dus\n2. A. eus (Doe, 1900) - Red one\n',
    ],
    pieces: split(
      '\n|1. |2. |Aus bus |Ausidae |Family |Genus Aus\n|Distribution: |Remarks. |, 1758|= |(|)| &\n|Aus ',
    ),
    read: (text) => rowsOfText(text),
  },
  robots: {
    samples: samples.ROBOTS,
    pieces: split('*a|*|$|%2|User-agent: *\n|User-agent: a¤\n|Disallow: /|Disallow: /*a*a*a*a¤\n|Allow:'),
    read: (text) => new RobotsTxt(text, 'bot').verdict(new URL(`http://a.example/${'a'.repeat(2000)}`), 0),
  },
  text: {
    samples: samples.TEXTS,
    pieces: split(
      "a.|a@|www.|://|-|1.|\u0301\u0316|\u0f73|\u0344|\u1100|\u1161|\u{1d165}\u{1d16d}|\u0301\u00ad\u0316|ー|の|ต้|'|w¤ |Σ|\n \n",
    ),
    async read(text) {
      const counter = new WordCounter();
      counter.addDocument(text);
      sketchText(text, new Uint8Array(BINS));
      fingerprintText(text, new Int32Array(3), 0);
      return [
        [...wordList(counter, { sort: 'count' })],
        detectLanguage(text),
        await documentIn(text, 'text/plain'),
      ];
    },
  },
};
