import t from 'tap';
import { hostOf, urlKey } from '../../lib/url/key.ts';
import { Resolver } from '../../lib/url/resolve.ts';
import { seeded } from '../support/random.ts';

t.test('spellings of one URL share a key', async (t) => {
  for (const [key, ...spellings] of [
    [
      'http://example.org/',
      'HTTP://Example.ORG:80',
      'http://example.org./a/..#top',
      'http://user@example.org/?',
    ],
    ['https://xn--bcher-kva.test/~%C3%A9', 'https://bücher.test:443/%7eé'],
    ['http://a.test/?a=2&a=1&b', 'http://a.test/;jsessionid=1?b&utm_source=x&a=2&&a=1&fbclid=y'],
  ]) {
    t.strictSame(new Set([key!, ...spellings].map(urlKey)), new Set([key]));
  }
});

t.test('URLs that can be different pages keep different keys', async (t) => {
  const paths = [
    '/a',
    '/a/',
    '/A',
    '//a',
    '/a/index.html',
    '/a%2Fb',
    '/a/b',
    '/?a',
    '/?a=',
    '/?a=1&a=2',
    '/?a=2&a=1',
    '/?q=a+b',
    '/?q=a%2Bb',
  ];
  const urls = [
    ...paths.map((path) => `http://a.test${path}`),
    'https://a.test/a',
    'http://www.a.test/a',
    'http://a.test:443/a',
  ];
  t.equal(new Set(urls.map(urlKey)).size, urls.length);
});

const HOSTS = [
  'a.test',
  'A.test',
  'a.test.',
  'a.test:80',
  'a.test:443',
  'a.test:080',
  'a.test:8080',
  'a.test:99999',
  '127.0.0.1',
  '127.1',
  'a.0x1',
  'xn--a.test',
  'é.test',
];
const PIECES = [
  '/',
  '/',
  'a',
  'B',
  '.',
  '..',
  '%2e',
  '%7E',
  '~',
  '?',
  '&',
  '=',
  ';',
  ':',
  '@',
  '+',
  ',',
  ' ',
  '\\',
  'é',
  'utm_x=',
];

t.test('the shortcut for plain URLs agrees with the parser, and a key is its own key', async (t) => {
  const random = seeded('keys');
  const urls = Array.from({ length: 20_000 }, () =>
    `${random.pick(['http', 'https'])}://${random.pick(HOSTS)}/${random.text(PIECES, 6)}`.trim(),
  );
  // A fragment sends a URL the long way.
  const disagrees = (url: string) =>
    URL.parse(url) &&
    (urlKey(url) !== urlKey(`${url}#`) ||
      hostOf(url) !== hostOf(`${url}#`) ||
      urlKey(urlKey(url)) !== urlKey(url));
  t.strictSame(urls.filter(disagrees), []);
});

t.test('remembered links resolve as fresh ones do', async (t) => {
  const random = seeded('links');
  const resolver = new Resolver((url) => url.href);
  const wrong = [];
  for (let round = 0; round < 20_000; round++) {
    const base = `http://a.test/${random.text(['a', 'b', '/', '?'], 3)}`;
    const href = random.text(['/', 'a', '.', '?', ' ', '\n', 'http:', 'HTTP:', '\\'], 3);
    if (resolver.against(base)(href) !== (URL.parse(href, base)?.href ?? null)) wrong.push([base, href]);
  }
  t.strictSame(wrong, []);
});
