/** What `crawl --spec` writes for a checklist site of five layers, as input for timing `taxa-join`. */

const SITE = 'https://checklist.example/';
const AUTHORS = [
  'Linnaeus',
  'Fabricius',
  'Hübner',
  'de Nicéville',
  'Godman & Salvin',
  'C. Felder & R. Felder',
];
const SYLLABLES = 'ba ce di fo gu la me ni po ru sa te vi xo zu chry pha thy lo mi'.split(' ');
const SPECIES_PER_GENUS = 10;

/** A different word for each number. */
const word = (number: number) =>
  [...(number + 400).toString(20)].map((digit) => SYLLABLES[parseInt(digit, 20)]).join('');
const capital = (text: string) => text[0]!.toUpperCase() + text.slice(1);
const authors = (number: number) => `${AUTHORS[number % AUTHORS.length]}, ${1758 + (number % 260)}`;

/** NDJSON lines, the lowest layer first. `species` is rounded up to a multiple of 1,000. */
export function* taxaInput(species = 200_000): Generator<string> {
  const layers = [
    { rank: 'family', ending: 'idae', perPage: Math.ceil(species / 1000) },
    { rank: 'subfamily', ending: 'inae', perPage: 4 },
    { rank: 'tribe', ending: 'ini', perPage: 5 },
    { rank: 'genus', ending: 's', perPage: 5 },
    { rank: 'species', ending: 'ta', perPage: SPECIES_PER_GENUS },
  ];
  const nameOf = (depth: number, number: number) => capital(word(number)) + layers[depth]!.ending;
  const urlOf = (depth: number, number: number) => (depth === 0 ? SITE : SITE + nameOf(depth - 1, number));

  for (const [depth, { rank, ending, perPage }] of [...layers.entries()].reverse()) {
    const pages = layers.slice(0, depth).reduce((product, layer) => product * layer.perPage, 1);
    for (let page = 0; page < pages; page++) {
      const own =
        depth === 0 ? { order: 'Lepidoptera' } : { [layers[depth - 1]!.rank]: nameOf(depth - 1, page) };
      const rows = Array.from({ length: perPage }, (_, index) => {
        const number = page * perPage + index;
        if (rank !== 'species') {
          return {
            ...own,
            [rank]: `${nameOf(depth, number)} ${authors(number)}`,
            urls: [urlOf(depth + 1, number)],
          };
        }
        const epithet = word(number) + ending;
        const name =
          index % 2 === 0
            ? `${own.genus} ${epithet} ${authors(number)}`
            : `${own.genus![0]}.\u00a0${epithet} (${authors(number)})`;
        return { ...own, species: name };
      });
      const url = urlOf(depth, page);
      const fetched = { status: 200, content_type: 'text/html', fetched_at: '2026-01-01T00:00:00.000Z' };
      yield `${JSON.stringify({ url, final_url: url, ...fetched, depth, layer: depth + 1, rows })}\n`;
    }
  }
}
