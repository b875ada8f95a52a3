import { Tokenizer } from 'htmlparser2';
import { html as standard } from 'parse5';
import t from 'tap';
import { AttributeSpans } from '../../../lib/html/tokens/plain-tag.ts';
import { tapeOf } from '../../../lib/html/tokens/tape.ts';
import { tokenize } from '../../../lib/html/tokens/tokenize.ts';
import { endsWithin } from '../../../lib/threads/time-limit.ts';
import { seeded } from '../../support/random.ts';

function ourTokens(html: string, isXhtml: boolean) {
  const tokens: unknown[] = [];
  const attributes = new AttributeSpans();
  const sink = {
    attributes,
    isInForeign: false,
    addText: (start, end) => tokens.push(html.slice(start, end)),
    addStartTag({ name }, first, endsInSlash) {
      const pieces = [];
      for (let at = first; at < attributes.length; at += 2)
        pieces.push(html.slice(attributes.spans[at], attributes.spans[at + 1]));
      tokens.push([name, pieces, endsInSlash]);
      sink.isInForeign ||= name === 'svg';
    },
    addEndTag({ name }) {
      tokens.push([name]);
      sink.isInForeign &&= name !== 'svg';
    },
  };
  tokenize(html, isXhtml, sink);
  return tokens;
}

function libraryTokens(html: string, isXhtml: boolean) {
  const tokens: unknown[] = [];
  let [name, pieces, isInForeign] = ['', [] as string[], false];
  const startTag = (endsInSlash: boolean) => () => {
    tokens.push([name, pieces, endsInSlash]);
    isInForeign ||= name === 'svg';
  };
  const unused = 'end attribentity attribend cdata comment declaration processinginstruction textentity';
  const tokenizer = new Tokenizer(
    { decodeEntities: false, recognizeSelfClosing: isXhtml },
    {
      ...Object.fromEntries(unused.split(' ').map((event) => [`on${event}`, () => {}])),
      ontext: (start, end) => tokens.push(html.slice(start, end)),
      onopentagname: (start, end) => ([name, pieces] = [html.slice(start, end).toLowerCase(), []]),
      onattribname: (start, end) => pieces.push(html.slice(start, end), ''),
      onattribdata: (start, end) => (pieces[pieces.length - 1] = html.slice(start, end)),
      onopentagend: startTag(false),
      onselfclosingtag: startTag(true),
      onclosetag(start, end) {
        tokens.push([html.slice(start, end).toLowerCase()]);
        isInForeign &&= html.slice(start, end).toLowerCase() !== 'svg';
      },
      isInForeignContext: () => isInForeign,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return tokens;
}

const differs = (html: string) =>
  [false, true].some(
    (isXhtml) => JSON.stringify(ourTokens(html, isXhtml)) !== JSON.stringify(libraryTokens(html, isXhtml)),
  );

t.test('the tokens are those that htmlparser2 finds by itself', async (t) => {
  const names = 'a p h1 hq svg script SCRIPT scripts style title plaintext noframes x-y o:p spanner'.split(
    ' ',
  );
  const pieces = [
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`, `<${name}`, `</${name}`, `<${name}/>`]),
    ...Array(4).fill(`word| |\n|\r|\f|\t|>|/>| id="1"| id='a>b'| c| D=e| f = "g"| h=i/| j=""| k=|<p|<a`),
    `<|</|=|"|'|/|!|-|--|\0|é|ļ|🌳|<!--|-->|--!>|<!doctype html>|<![CDATA[|]]>|<?x>|<!`,
  ].flatMap((piece) => piece.split('|'));
  const random = seeded('tokens');
  const pages = Array.from({ length: 20_000 }, () => random.text(pieces, 16));
  t.same(pages.filter(differs).slice(0, 3), []);
});

t.test('the same elements hold raw text', async (t) => {
  const pages = Object.values(standard.TAG_NAMES).map((name) => `<${name}><b>a</b></${name}><b>`);
  t.same(pages.filter(differs), []);
});

t.test('a page whose reading was broken off is read anew', async (t) => {
  const html = '<b>a</b>'.repeat(500_000);
  t.notOk(endsWithin(1, () => tapeOf(html)));
  t.equal(tapeOf(html).size, 1_500_000);
});
