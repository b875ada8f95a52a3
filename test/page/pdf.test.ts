import t from 'tap';
import { layOut } from '../../lib/page/pdf/layout.ts';
import type { Line } from '../../lib/page/pdf/lines.ts';
import { mendRightToLeft } from '../../lib/page/pdf/right-to-left.ts';
import { drawnPdf } from '../support/pdf.ts';
import { ndjson, sh } from '../support/run.ts';

const cidFont = (encoding: string, ordering: string) => `<< /Type /Font /Subtype /Type0 /BaseFont /Some
  /Encoding /${encoding} /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /Some
  /CIDSystemInfo << /Registry (Adobe) /Ordering (${ordering}) /Supplement 2 >>
  /FontDescriptor << /Type /FontDescriptor /FontName /Some /Flags 4 >> >>] >>`;
const fonts = `/Bold << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>
  /Mono << /Type /Font /Subtype /Type1 /BaseFont /Courier >>
  /Win << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>
  /Tex << /Type /Font /Subtype /Type3 /FontBBox [0 0 1 1] /FontMatrix [0.001 0 0 0.001 0 0] /CharProcs << >>
    /Encoding << /Differences [] >> /FirstChar 0 /LastChar 127 /Widths [${'450 '.repeat(128)}] >>
  /Japanese ${cidFont('90ms-RKSJ-H', 'Japan1')} /Upright ${cidFont('90ms-RKSJ-V', 'Japan1')}
  /Numbers ${cidFont('Identity-H', 'Identity')} /Broken ${cidFont('No-Such-CMap', 'Japan1')}`;

const at = (x, y, text, size = 10, font = 'F1') => `BT /${font} ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;
const lines = (x, y, texts, size = 10, font = 'F1') =>
  texts.map((text, row) => at(x, y - 12 * row, text, size, font));
const column = (x, y, texts, size = 10, font = 'F1') => lines(x, y, texts, size, font).join('');
const shown = (operators) => `BT /F1 10 Tf 50 600 Td ${operators} ET\n`;
const hex = (y, font, codes) => `BT /${font} 10 Tf 50 ${y} Td <${codes}> Tj ET\n`;

const LEFT = [
  'The warbler builds its nest among',
  'the reeds that stand along the river',
  'and there it feeds its young on the',
  'flies that rise from the water in the',
];
const RIGHT = [
  'evening, when the wind has fallen',
  'and the light is low over the marsh',
  'so that a patient watcher may see',
  'both birds come and go.',
];
const BOTH = [...LEFT, ...RIGHT].join(' ');
const [left, right] = [lines(50, 600, LEFT), lines(225, 600, RIGHT)];
const TITLE = at(100, 700, 'The Warblers of the Marsh', 18);
const page = (number, body) =>
  at(50, 800, number % 2 ? 'Marsh Birds' : 'Jane Roe') + body + at(290, 40, number + 210);

const WIDE = [
  'The warbler builds its nest among the reeds that stand in the',
  'river, and there it feeds its young on the flies and the cater-',
  'pillars that it finds in the evening, when the wind has fallen',
  'and the light is low over the marsh, so that a watcher sees',
  'both birds.',
];
const wide = lines(150, 600, WIDE);
const WIDE_TEXT = WIDE.join(' ').replace('- ', '');
const TALL = [...LEFT, ...LEFT, 'June of that year, and in those from', '1911 on, as the old books tell it.'];
const LISTING = ['for nest in nests:', 'count = count + 1', 'print the count at the very end'];

/** For each case, its pages and its text. */
const CASES = {
  'a broken word is mended, and a real hyphen stays': [
    [
      column(50, 600, [
        'On the leaf we found a green cater-',
        'pillar of a moth that is fairly well-',
        'known, as well-known as any anti-',
        'Darwinian tract of the years of pre-',
        'and post-war plenty.',
      ]),
    ],
    'On the leaf we found a green caterpillar of a moth that is fairly well-known, as well-known as any anti-Darwinian tract of the years of pre- and post-war plenty.',
  ],
  'running heads and page numbers go, and a paragraph crosses pages': [
    [0, 1, 2, 3].map((n) => page(n, column(50, 600, [...LEFT, ...RIGHT].slice(2 * n, 2 * n + 2)))),
    BOTH,
  ],
  'a note at the foot does not cut a sentence': [
    [column(50, 600, LEFT) + at(50, 100, 'See Roe.', 8), column(50, 700, RIGHT)],
    `${BOTH}\nSee Roe.`,
  ],
  'an indent begins a paragraph': [
    [column(50, 600, RIGHT) + at(62, 552, LEFT[0]) + at(50, 540, LEFT[1])],
    `${RIGHT.join(' ')}\n${LEFT[0]} ${LEFT[1]}`,
  ],
  'a tall formula does not cut its paragraph': [
    [
      at(50, 612, 'Each nest was visited twice, and we took') +
        at(50, 600, 'the sum') +
        at(88, 607.5, '[') +
        at(91, 600, 'n') +
        at(97, 604, '2', 7) +
        at(97, 597, '2', 7) +
        at(101, 607.5, ']') +
        at(108, 600, 'over all of the nests in the reeds') +
        at(50, 588, 'along the river.'),
    ],
    'Each nest was visited twice, and we took the sum [n² 2] over all of the nests in the reeds along the river.',
  ],
  'two columns': [[TITLE + left.join('') + right.join('')], `The Warblers of the Marsh\n${BOTH}`],
  'two columns printed row by row': [[left.map((line, row) => line + right[row]).join('')], BOTH],
  'two columns printed backwards': [
    [[...left, ...right].reverse().join('') + TITLE],
    `The Warblers of the Marsh\n${BOTH}`,
  ],
  'a table is read by rows': [
    [
      ['Oak 12', 'Ash 7', 'Elm 3']
        .map((row, n) =>
          row
            .split(' ')
            .map((cell, m) => at(50 + 90 * m, 600 - 12 * n, cell))
            .join(''),
        )
        .join(''),
    ],
    'Oak\t12\nAsh\t7\nElm\t3',
  ],
  'a title of two lines above two columns': [
    [
      at(50, 650, 'Warblers:', 18) +
        at(50, 628, 'Their Nests and Their Young', 18) +
        left.join('') +
        right.join(''),
    ],
    `Warblers: Their Nests and Their Young\n${BOTH}`,
  ],
  'a note in the left margin does not cut a word': [
    [wide.toSpliced(2, 0, at(60, 588, 'Food')).join('')],
    `${WIDE_TEXT}\nFood`,
  ],
  'nor does one in the right margin': [
    [wide.toSpliced(2, 0, at(480, 588, 'Food')).join('')],
    `${WIDE_TEXT}\nFood`,
  ],
  'a column beside a listing': [
    [at(380, 640, 'Figure 2') + column(50, 600, TALL) + column(300, 600, LISTING, 10, 'Mono')],
    ['Figure 2', TALL.join(' '), ...LISTING].join('\n'),
  ],
  'a column that is mostly indented': [
    [
      column(50, 600, TALL) +
        at(250, 600, 'Roe wrote of it:') +
        column(275, 582, RIGHT) +
        at(250, 522, 'So it is.'),
    ],
    [TALL.join(' '), 'Roe wrote of it:', RIGHT.join(' '), 'So it is.'].join('\n'),
  ],
  'two columns that begin with listings': [
    [
      column(50, 680, LISTING.slice(0, 2), 10, 'Mono') +
        left.join('') +
        column(225, 680, LISTING.slice(2), 10, 'Mono') +
        right.join(''),
    ],
    [...LISTING.slice(0, 2), LEFT.join(' '), LISTING[2], RIGHT.join(' ')].join('\n'),
  ],
  'a note in small print with wide spacing': [
    [column(50, 600, [...LEFT, ...RIGHT, ...LEFT, ...RIGHT]) + column(50, 100, WIDE, 7)],
    `${BOTH}\n${BOTH}\n${WIDE_TEXT}`,
  ],
  'a broken address': [
    [
      column(50, 600, [
        'It is at https://example.org/list?bird=',
        'Warbler or else at https://example.org/',
        'name=Warbler for all.',
      ]),
    ],
    'It is at https://example.org/list?bird=Warbler or else at https://example.org/name=Warbler for all.',
  ],
  'a raised letter before an address': [
    [shown('/F1 7 Tf 4 Ts (a) Tj /F1 10 Tf 0 Ts (Marsh Institute) Tj')],
    'a Marsh Institute',
  ],
  'a predefined CMap': [
    [hex(600, 'Japanese', '93fa967b8cea') + hex(588, 'Japanese', '82cc967b')],
    '日本語の本',
  ],
  'vertical writing': [
    ['BT /Upright 10 Tf 300 600 Td <93fa967b8cea> Tj -14 0 Td <82cc967b> Tj ET'],
    '日本語の本',
  ],
  'accents drawn apart': [
    [
      shown(
        String.raw`[(M) -111 (\310) 444 (uller) -389 (\310) 444 (uber Rene) 444 (\302) -400 (Mart) 28 (\302) 305 (\365n)] TJ`,
      ),
    ],
    'Müller über René Martín',
  ],
  ligatures: [[shown(String.raw`(\256ne \257ies) Tj`)], 'fine flies'],
  "TeX's ligatures and quotes": [
    [at(50, 600, String.raw`a di\033erent \020coe\036cient\021 \034ts`, 10, 'Tex')],
    'a different “coefficient” fits',
  ],
  'bold made by printing a line twice': [
    [at(50, 600, 'Little bitterns') + at(50.3, 600, 'Little bitterns')],
    'Little bitterns',
  ],
  'bold made by printing each letter twice': [
    [shown('[(H) 692 (H) 30 (a) 526 (a) 30 (l) 192 (l) 30 (l) 192 (l) 30 (s) 470 (s)] TJ')],
    'Halls',
  ],
  'bold made by printing each word twice': [
    [shown('[(Hall) 1692 (Hall) -250 (all) 970 (all)] TJ')],
    'Hall all',
  ],
  'a note number and an exponent': [
    [shown('(reeds) Tj /F1 7 Tf 4 Ts (12) Tj /F1 10 Tf 0 Ts ( by 10) Tj /F1 7 Tf 4 Ts (3) Tj 0 Ts')],
    'reeds¹² by 10³',
  ],
  'a note number scaled by the matrix': [
    [
      'BT /F1 1 Tf 10 0 0 10 50 600 Tm (reeds) Tj 7 0 0 7 75 603.5 Tm (12) Tj 10 0 0 10 83 600 Tm ( grow) Tj ET',
    ],
    'reeds¹² grow',
  ],
};

const record = (pages, options = {}) => ({
  url: 'http://a.example/a.pdf',
  body_base64: drawnPdf(pages, { fonts, ...options }).toString('base64'),
});

t.test('text', async (t) => {
  const input = ndjson(Object.values(CASES).map(([pages]) => record(pages)));
  const { records, stderr } = await sh('extract', { input });
  for (const [index, [name, [, text]]] of Object.entries(CASES).entries())
    t.equal(records[index].text, text, name);
  t.notMatch(stderr, /decoded|Warning/);
});

t.test('brackets and vowel signs in text that runs from right to left', async (t) => {
  const mended = (...texts: string[]) => {
    const lines = texts.map((text) => ({ text }) as Line);
    mendRightToLeft(lines);
    return lines.map(({ text }) => text);
  };
  t.same(mended('طائر )صغير(', 'a) oak'), ['طائر (صغير)', 'a) oak']);
  t.same(mended('طائر (صغير', 'جدا) هنا'), ['طائر (صغير', 'جدا) هنا']);
  t.same(mended('هو \u064eطائر'), ['هو\u064e طائر']);
});

t.test('a listing is told by the width of its letters, and Korean is none', async (t) => {
  const runs = (font, advance, texts) =>
    texts.map((text, row) => ({
      text,
      left: 0,
      right: advance * text.length,
      y: 12 * row,
      size: 10,
      font,
      isMonospace: font === 'wide',
    }));
  const sheet = (page, own) => ({ page, top: -400, bottom: 400, isMirrored: false, runs: own });
  const { blocks } = layOut([
    sheet(1, runs('slanted', 5.25, [...LISTING, 'go home', 'go to bed'])),
    sheet(2, runs('wide', 10, ['개개비는 갈대밭에 둥지를 튼다'])),
  ]);
  t.same(
    blocks.map(({ type }) => type),
    ['code', 'paragraph'],
  );
});

t.test('a note number is no part of a word', async (t) => {
  const input = ndjson([record(CASES['a note number and an exponent'][0])]);
  const { records } = await sh('extract | words', { input });
  t.same(records.map(({ word }) => word).sort(), ['by', 'reeds']);
});

t.test('headings, lists, code and the title', async (t) => {
  const pages = [
    TITLE +
      at(100, 670, 'Jane Roe', 12) +
      at(50, 630, '1 Nests', 14) +
      column(50, 600, RIGHT) +
      at(50, 530, '1.1 Eggs', 10, 'Bold') +
      column(50, 510, [String.raw`\225 four`, String.raw`\225 five`], 10, 'Win') +
      at(50, 470, 'if nest:', 10, 'Mono') +
      at(62, 458, 'count', 10, 'Mono'),
  ];
  const titles = ['', 'Microsoft Word - draft3.doc', 'Warblers'];
  const { records } = await sh('extract --markdown', {
    input: ndjson(titles.map((title) => record(pages, { title }))),
  });
  t.same(
    records.map(({ title }) => title),
    ['The Warblers of the Marsh', 'The Warblers of the Marsh', 'Warblers'],
  );
  t.same(records[0].markdown.split('\n\n'), [
    '# The Warblers of the Marsh',
    'Jane Roe',
    '## 1 Nests',
    RIGHT.join(' '),
    '### 1.1 Eggs',
    '- four\n- five',
    '```\nif nest:\n  count\n```',
  ]);
});

t.test('text that cannot be decoded is reported', async (t) => {
  const [good, numbers, broken] = [
    at(50, 600, 'Reeds.'),
    hex(500, 'Numbers', '0037004b00480003005200440003004e'),
    hex(400, 'Broken', '93fa'),
  ];
  const input = ndjson(
    [[good, numbers], [broken, good, broken], [numbers], [broken]].map((pages) => record(pages)),
  );
  const { records, stderr } = await sh('extract', { input });
  t.same(
    records.map((each) => each.error?.code ?? [each.text, each.undecoded_pages]),
    [[`Reeds.\n${'\ufffd'.repeat(8)}`, [2]], ['Reeds.', [1, 3]], 'pdf_undecodable', 'pdf_undecodable'],
  );
  t.match(stderr, '2 PDF with text that cannot be decoded');
});
