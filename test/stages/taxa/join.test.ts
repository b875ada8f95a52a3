import t from 'tap';
import { joinPages } from '../../../lib/stages/taxa/join.ts';
import { treeLines } from '../../../lib/stages/taxa/formats.ts';
import { PageIndex } from '../../../lib/stages/taxa/page-index.ts';
import { TaxonTable } from '../../../lib/stages/taxa/table.ts';
import type { LayerRecord, LayerRow } from '../../../lib/stages/taxa/types.ts';
import { taxaInput } from '../../bench/taxa-input.ts';
import { seeded } from '../../support/random.ts';

const page = (url: string, layer: number, rows: LayerRow[], more = {}) => ({ url, layer, rows, ...more });

function joined(records: LayerRecord[]) {
  const index = new PageIndex();
  for (const record of records) index.add(record);
  return joinPages(index);
}

const tableOf = (records: LayerRecord[]) => [...new TaxonTable(joined(records)).rows()];

/** Compares the tree, with a dot for each level of indentation, for pages that arrive in either order. */
function check(title: string, records: LayerRecord[], expected: string[]) {
  for (const order of [records, records.toReversed()]) {
    const lines = [...treeLines(joined(order))].map((line) => line.trimEnd().replaceAll('  ', '.'));
    t.strictSame(lines, expected, title);
  }
}

const family = (...rows: LayerRow[]) =>
  page(
    'f',
    1,
    rows.map((row) => ({ family: 'Fidae', ...row })),
  );
const genus = (name: string, ...urls: string[]) => ({ genus: name, urls });

check(
  'branches that end early, failed or were not reached stay',
  [
    family(genus('Zus', 'z'), genus('Aus'), genus('Bus', 'b'), genus('Cus', 'c'), genus('Dus', 'd')),
    page('z', 2, [{ species: 'Z. zus' }, { species: 'aus' }]),
    { url: 'b', layer: 2, error: { code: 'not_found' } },
    page('d', 2, []),
  ],
  ['Fidae', '.Zus', '..Zus zus', '..Zus aus', '.Aus', '.Bus [incomplete]', '.Cus [incomplete]', '.Dus'],
);

check(
  'a page under two parents, and a page at two layers',
  [
    family(genus('Aus', 'p'), genus('Bus', 'p')),
    page('p', 2, [{ species: 'cus', urls: ['p'] }]),
    page('p', 3, [{ subspecies: 'dus' }]),
  ],
  ['Fidae', '.Aus', '..Aus cus', '...Aus cus dus', '.Bus', '..Bus cus', '...Bus cus dus'],
);

check(
  'genera that share a page which names only species',
  [
    family(genus('Aus', 'p'), genus('Bus', 'p'), genus('Alus', 'p')),
    page(
      'p',
      2,
      ['B. bus', 'cus', 'Alus (Xus) dus', 'A. eus', 'Aus fus'].map((species) => ({ species })),
    ),
  ],
  [
    'Fidae',
    '.Aus',
    '..Aus fus',
    '.Bus',
    '..Bus bus',
    '..Bus cus',
    '.Alus',
    '..Xus',
    '...Alus dus',
    '..Alus eus',
  ],
);

check(
  'species that share a page which names only subspecies',
  [
    family({ species: 'Aus bus', urls: ['p'] }, { species: 'Aus cus', urls: ['p'] }),
    page('p', 2, [{ subspecies: 'A. b. dus' }, { subspecies: 'Aus cus eus' }]),
  ],
  ['Fidae', '.Aus bus', '..Aus bus dus', '.Aus cus', '..Aus cus eus'],
);

t.test('`class` and `order` among other fields are no ranks', async (t) => {
  const row = { order: 'First Reading', title: 'Rail', class: 'Second Class' };
  t.has(tableOf([page('p', 1, [row])]), [row]);
  t.has(tableOf([page('p', 1, [{ order: 'Diptera L.', urls: ['q'] }])]), [{ order: 'Diptera' }]);
});

check(
  'genera that share a page keep their own species',
  [
    family(genus('Aus', 'p'), genus('Bus', 'p')),
    page('p', 2, [
      { tribe: 'Aini', genus: 'Aus', species: 'A. aus' },
      { tribe: 'Bini', genus: 'Bus', species: 'B. bus' },
    ]),
  ],
  ['Fidae', '.Aini', '..Aus', '...Aus aus', '.Bini', '..Bus', '...Bus bus'],
);

check(
  'a page shared by genera of two subfamilies, with one that nothing leads to',
  [
    family({ subfamily: 'Ainae', ...genus('Aus', 'p') }, { subfamily: 'Binae', ...genus('Bus', 'p') }),
    page(
      'p',
      2,
      ['Cus', 'Bus', 'Aus'].map((genus) => ({ genus, species: 'dus' })),
    ),
  ],
  ['Fidae', '.Ainae', '..Aus', '...Aus dus', '..Cus', '...Cus dus', '.Binae', '..Bus', '...Bus dus'],
);

check(
  'redirects, aliases and other spellings of a URL',
  [
    family(genus('Aus', 'http://x/a'), genus('Bus', 'http://x/b'), genus('Cus', 'http://X/%74o')),
    page('http://x/a', 2, [{ species: 'dus' }], { final_url: 'http://x/to' }),
    { url: 'http://x/b', final_url: 'http://x/to', layer: 2, alias: true },
    { url: 'http://x/a', layer: 2, error: { code: 'timeout' } },
  ],
  ['Fidae', '.Aus', '..Aus dus', '.Bus', '..Bus dus', '.Cus', '..Cus dus'],
);

check(
  'cycles of links and of next pages',
  [
    page('f', 1, [{ family: 'Fidae', genus: 'Aus', urls: ['a'] }], { child_layer: 1, next: ['f2'] }),
    page('f2', 1, [{ family: 'Fidae', genus: 'Bus' }], { child_layer: 1, next: ['f'], depth: 1 }),
    page('a', 1, [{ genus: 'Aus', species: 'A. aus', urls: ['a', 'f'] }], { child_layer: 1, depth: 1 }),
  ],
  ['Fidae', '.Aus', '..Aus aus', '.Bus'],
);

check(
  'next pages go on in the middle of a list, in order; a missing one marks the list',
  [
    page(
      '1',
      1,
      [
        { family: 'Fidae', genus: 'Aus', species: 'aus' },
        { family: 'Fidae', genus: 'Bus', species: 'aus' },
      ],
      {
        next: ['2', '9'],
      },
    ),
    page('2', 1, [{ family: 'Fidae', species: 'bus' }], { next: ['3', '9'] }),
    page('3', 1, [{ genus: 'Cus' }], { next: ['4', '9'] }),
    page('9', 1, [{ family: 'Fidae', genus: 'Zus' }]),
  ],
  ['Fidae [incomplete]', '.Aus', '..Aus aus', '.Bus', '..Bus aus', '..Bus bus', '.Cus', '.Zus'],
);

check(
  'a child that contradicts its parent, and a label that contradicts its selector',
  [
    family(genus('Aus', 'a'), { genus: 'Bini', labels: { genus: 'tribe' } }, { genus: 'Subgenus Cus' }),
    page('a', 2, [{ genus: 'Xus', species: 'X. yus' }]),
  ],
  [
    'Fidae',
    '.Aus [genus "Aus" is "Xus" on a]',
    '..Xus yus [species "Xus yus" is outside its genus "Aus"]',
    '.Bini [genus "Bini" is labelled tribe]',
    '.Cus [genus "Cus" is labelled subgenus]',
  ],
);

check(
  'several start pages, and a page whose parent is not in the input',
  [page('p10', 1, [genus('Bus')]), page('p2', 1, [genus('Aus')]), page('o', 2, [{ species: 'Cus dus' }])],
  ['Aus', 'Bus', 'Cus dus'],
);

t.test('a child that repeats its parent adds authors and ranks, and the order holds', async (t) => {
  const species = ['A. (Bus) aus', 'A. (Cus) bus', 'A. (Bus) cus'];
  const rows = tableOf([
    family(genus('Aus', 'a'), genus('Eus', 'e')),
    page(
      'a',
      2,
      species.map((species) => ({ order: 'Oa', genus: 'Aus L.', species })),
    ),
    page('e', 2, [{ genus: '†Eus Smith, 1900' }]),
  ]);
  t.has(rows, [
    { order: 'Oa', family: 'Fidae', genus: 'Aus', subgenus: 'Bus', species: 'Aus aus' },
    { subgenus: 'Cus', species: 'Aus bus' },
    { subgenus: 'Bus', species: 'Aus cus' },
    { order: 'Oa', genus: 'Eus', authorship: 'Smith', year: '1900', url: 'e', extinct: true },
  ]);
  t.equal(rows.length, 4);
});

t.test('homonyms on one page both stay, and a repeated name is one row', async (t) => {
  const rows = tableOf([
    page(
      'a',
      1,
      ['Aus bus L.', 'Aus bus Sm.', 'Aus bus L.'].map((species) => ({ species })),
    ),
  ]);
  t.strictSame(
    rows.map(({ authorship }) => authorship),
    ['L.', 'Sm.'],
  );
});

t.test('a taxon with one page of several missing gets a row that says so', async (t) => {
  const rows = tableOf([family({ urls: ['a', 'b'] }), page('a', 2, [genus('Aus')])]);
  t.has(rows, [
    { name: 'Fidae', incomplete: true, missing: 'b' },
    { name: 'Aus', incomplete: undefined },
  ]);
});

t.test('other fields stay with their taxon', async (t) => {
  const rows = tableOf([
    family({ ...genus('Aus', 'a'), common: 'aughts', range: 'Asia' }),
    page('a', 2, [{ species: 'bus', common: 'b' }, { species: 'bus', common: 'B' }, { species: 'cus' }]),
  ]);
  t.strictSame(
    rows.map(({ common, range }) => [common, range]),
    [
      ['b; B', 'Asia'],
      [undefined, 'Asia'],
    ],
  );
});

t.test('a long chain of pages without ranks, each linking back', async (t) => {
  const chain = Array.from({ length: 20_000 }, (_, n) =>
    page(`${n}`, 1, [{ title: `t${n}`, urls: ['0', `${Math.min(n + 1, 19_999)}`] }], {
      child_layer: 1,
      depth: n,
    }),
  );
  t.has(tableOf(chain), [{ title: 't19999' }]);
});

t.test("the benchmark's input gives a complete row for each species", async (t) => {
  const rows = tableOf([...taxaInput(2000)].map((line) => JSON.parse(line)));
  t.equal(new Set(rows.map(({ species }) => species)).size, 2000);
  t.ok(
    rows.every(
      (row) => row.order && row.year && !row.incomplete && String(row.species).startsWith(`${row.genus} `),
    ),
  );
});

t.test('any tangle of pages ends, loses no name, and does not depend on their order', async (t) => {
  const { below, pick, fraction } = seeded('tangle');
  const some = <Item>(most: number, make: () => Item) => Array.from({ length: below(most + 1) }, make);
  const row = (): LayerRow => ({
    ...Object.fromEntries(
      some(3, () => [pick(['family', 'tribe', 'genus']), pick(['Aa', 'Bb', 'Cc', 'Dd'])]),
    ),
    urls: some(2, () => `${below(7)}`),
  });
  const faults = [];
  for (let round = 0; round < 300; round++) {
    const records = Array.from({ length: 6 }, (_, n) =>
      page(`${n}`, 1, [...some(3, row), { species: `Aus ${'bcdefg'[n]}us` }], {
        child_layer: 1,
        next: some(1, () => `${below(7)}`),
      }),
    );
    const tree = [...treeLines(joined(records))].join('');
    const shuffled = [...treeLines(joined(records.toSorted(() => fraction() - 0.5)))].join('');
    if (tree !== shuffled || [...'bcdefg'].some((letter) => !tree.includes(`Aus ${letter}us`)))
      faults.push(records);
  }
  t.strictSame(faults.slice(0, 1), []);
});
