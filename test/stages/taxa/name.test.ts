import t from 'tap';
import { splitCitation } from '../../../lib/stages/taxa/citation.ts';
import { parseName, type NameContext } from '../../../lib/stages/taxa/name.ts';

function split(text: string, context?: NameContext) {
  const { canonical, citation } = parseName(text, context);
  const { authorship = '', year = '' } = splitCitation(citation);
  return [canonical, authorship, year].join('|');
}

t.test('a name is split into canonical name, authorship and year', async (t) => {
  for (const [text, expected] of Object.entries({
    Coleoptera: 'Coleoptera||',
    'Gyrinidae Latreille, 1810': 'Gyrinidae|Latreille|1810',
    'PIERIDAE Swainson 1820.': 'Pieridae|Swainson|1820',
    'Aporia crataegi (Linnaeus, 1758)': 'Aporia crataegi|(Linnaeus)|1758',
    'Aporia crataegi, Linnaeus, 1758': 'Aporia crataegi|Linnaeus|1758',
    'Aporia Hübner, [1819]': 'Aporia|Hübner|1819',
    'Delias eucharis (Drury, [1773])': 'Delias eucharis|(Drury)|1773',
    'Appias wardii de Nicéville, 1890: 12': 'Appias wardii|de Nicéville|1890',
    'Aporia\u00a0crataegi\u00a0adherbal Fruhstorfer,\u00a01910[2]':
      'Aporia crataegi adherbal|Fruhstorfer|1910',
    'Carabus (Tachypus) auratus L.': 'Carabus auratus|L.|',
    'Poa annua L. var. crispa Gray': 'Poa annua crispa|Gray|',
    'Poa annua f. purpurea Hook. f.': 'Poa annua purpurea|Hook. f.|',
    'Poa variegata Haller f. in Schleicher': 'Poa variegata|Haller f. in Schleicher|',
    'Poa annua var.β.minor Gaudin': 'Poa annua minor|Gaudin|',
    'Bottaria nudum (Nyl.) Vain. 1890': 'Bottaria nudum|(Nyl.) Vain. 1890|',
    'Family Pieridae Swainson, 1820': 'Pieridae|Swainson|1820',
    'Subtribus: Aporiina': 'Aporiina||',
    'Malus sect. Sorbomalus Zabel': 'Sorbomalus|Zabel|',
    '† Balistes vegai Lopez, Carr & Lorenzo, 2019 (Miocene)': 'Balistes vegai|Lopez, Carr & Lorenzo|2019',
    'Balistes vetula Linnaeus, 1758 queen triggerfish': 'Balistes vetula|Linnaeus|1758',
    'Abalistes stellaris (Bloch, 1801) Starry Triggerfish': 'Abalistes stellaris|(Bloch)|1801',
    'Balistes vetula.': 'Balistes vetula||',
    'Balistes vetula (queen triggerfish)': 'Balistes vetula||',
    'Balistes vetula, queen triggerfish': 'Balistes vetula||',
    'Balistes vetula L. – Queen triggerfish': 'Balistes vetula|L.|',
    'Colias mülleri sp. nov.': 'Colias muelleri||',
    'Poa humilis Lej., nom. illeg.': 'Poa humilis|Lej.|',
    'Mentha x piperita (M. aquatica x spicata)': 'Mentha ×piperita||',
    'Mentha ×piperita L.': 'Mentha ×piperita|L.|',
    'Mentha aquatica L. × M. spicata L.': 'Mentha aquatica × Mentha spicata||',
    'Mentha aquatica x spicata': 'Mentha aquatica × Mentha spicata||',
    '× Agropogon littoralis (Sm.) C.E.Hubb.': '×Agropogon littoralis|(Sm.) C.E.Hubb.|',
    'Polygonia c-album (Linnaeus, 1758)': 'Polygonia c-album|(Linnaeus)|1758',
  })) {
    t.equal(split(text), expected, text);
  }
});

t.test('marks, counts and capitals cost a name nothing', async (t) => {
  for (const text of [
    '1. Aus albus',
    '• Aus albus',
    '*Aus albus',
    'Aus albus*',
    'Aus albus?',
    'Aus Albus',
    'AUS ALBUS',
  ]) {
    t.equal(split(text, { rank: 'species' }), 'Aus albus||', text);
  }
  for (const text of ['Aus albus* Smith, 1900', 'Aus albusSmith, 1900', 'Candidatus Aus albus Smith 1900']) {
    t.equal(split(text, { rank: 'species' }), 'Aus albus|Smith|1900', text);
  }
  for (const text of ['Aus (12)', 'Aus (37 spp.)', 'Aus (1800 species)']) {
    t.equal(split(text, { rank: 'genus' }), 'Aus||', text);
  }
  for (const text of ['Reef Triggerfish', "Rosa 'Peace'"])
    t.equal(split(text, { rank: 'species' }), `${text}||`);
});

t.test('what is no name stays whole', async (t) => {
  const texts = ['Aus sp. 1', 'Aus cf. bus', 'incertae sedis', 'Type locality: Java', '蝶', '(', ''];
  for (const text of texts) t.equal(split(text), `${text}||`, text);
  const long = `Aus ${'(bus '.repeat(50_000)}`.trim();
  t.equal(parseName(long).canonical, long);
});

t.test('the lineage completes a name', async (t) => {
  const species = { rank: 'species', genus: 'Belenois' };
  const subspecies = { rank: 'subspecies', genus: 'Belenois', species: 'Belenois aurota' };
  t.equal(split('B. aurota (Fabricius, 1793)', species), 'Belenois aurota|(Fabricius)|1793');
  t.equal(split('B.aurota', species), 'Belenois aurota||');
  t.equal(split('B. (Anaphaeis) aurota', species), 'Belenois aurota||');
  t.equal(split('B.\u00a0× hybrida', species), 'Belenois ×hybrida||');
  t.equal(split('aurota Fabricius', species), 'Belenois aurota|Fabricius|');
  t.equal(split('P. rapae', species), 'P. rapae||', 'not from a genus with another initial');
  for (const text of [
    'B. a. taprobana',
    'B.a.taprobana',
    'B. aurota taprobana',
    'taprobana',
    'ssp. taprobana',
  ]) {
    t.equal(split(text, subspecies), 'Belenois aurota taprobana||', text);
  }
  t.equal(split('B. a. var. alba', { ...subspecies, rank: 'variety' }), 'Belenois aurota alba||');
  t.equal(split('M. sect. Malus', { rank: 'section', genus: 'Malus' }), 'Malus||');
});

t.test('the rank decides what the text alone cannot', async (t) => {
  t.equal(split('Aporia (Metaporia) Butler, 1870', { rank: 'subgenus' }), 'Metaporia|Butler|1870');
  t.equal(split('Aporia (Linnaeus)', { rank: 'genus' }), 'Aporia|(Linnaeus)|');
  t.equal(split('Aus van Heurck, 1896', { rank: 'genus' }), 'Aus|van Heurck|1896');
  t.equal(split('Aus van Heurck, 1896', { rank: 'species' }), 'Aus van|Heurck|1896');
});

t.test('the original and what it says besides are kept', async (t) => {
  const verbatim = '†Carabus\u00a0(Tachypus) auratus ssp. honnoratii';
  t.has(parseName(verbatim), {
    verbatim,
    subgenus: 'Tachypus',
    isExtinct: true,
    statedRank: 'subspecies',
    ranked: 'Carabus auratus ssp. honnoratii',
  });
});
