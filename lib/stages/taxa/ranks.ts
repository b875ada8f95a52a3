/** The ranks of the Linnaean hierarchy, and the words by which sites name them. */

/** Highest first: the English name, then its Latin name, plurals and abbreviations. */
const WORDS_OF_RANKS = `
  domain superkingdom superregnum dominium
  kingdom kingdoms regnum regna
  subkingdom subregnum subregna
  infrakingdom infraregnum
  superphylum superphyla superdivision superdivisio
  phylum phyla division divisions divisio divisiones
  subphylum subphyla subdivision subdivisio subdivisiones
  infraphylum infraphyla
  superclass superclassis superclasses
  class classis classes
  subclass subclassis subclasses
  infraclass infraclassis infraclasses
  superorder superorders superordo superordines
  order orders ordo ordines ord.
  suborder suborders subordo subordines subord.
  infraorder infraorders infraordo infraordines
  parvorder parvorders parvordo parvordines
  superfamily superfamilies superfamilia superfamiliae superfam.
  family families familia familiae fam.
  subfamily subfamilies subfamilia subfamiliae subfam.
  supertribe supertribes supertribus supertrib.
  tribe tribes tribus trib. tr.
  subtribe subtribes subtribus subtrib. subtr.
  genus genera nothogenus nothogenera gen.
  subgenus subgenera subgen. subg.
  section sections sectio sectiones sect. nothosect.
  subsection subsections subsectio subsectiones subsect.
  series ser.
  subseries subser.
  species nothospecies
  subspecies nothosubspecies subsp. ssp. subspec. nothosubsp.
  variety varieties varietas varietates var. nothovar.
  subvariety subvarieties subvarietas subvar.
  form forms forma formae f. fo. fa. fm. fma.`
  .trim()
  .split('\n')
  .map((line) => line.trim().split(' '));

export const RANKS = WORDS_OF_RANKS.map(([rank]) => rank!);

const LEVELS = new Map(RANKS.map((rank, level) => [rank, level]));
const RANK_OF_WORD = new Map(
  WORDS_OF_RANKS.flatMap((words) => words.map((word) => [word.replace('.', ''), words[0]!])),
);

/** Ranks that other kinds of list also use as the names of their fields. */
const EVERYDAY_WORDS = new Set(['domain', 'class', 'order', 'section', 'subsection', 'series', 'form']);

/** A rank's place in `RANKS`; -1 for any other word. */
export function levelOf(rank: string): number {
  return LEVELS.get(rank) ?? -1;
}

export const GENUS = levelOf('genus');
export const SUBGENUS = levelOf('subgenus');
export const SPECIES = levelOf('species');

/** The rank that a word such as `Familia`, `Genera` or `var.` stands for. */
export function rankOfWord(word: string): string | undefined {
  return RANK_OF_WORD.get((word.endsWith('.') ? word.slice(0, -1) : word).toLowerCase());
}

/** Whether these are the fields of a checklist, so that `section` and `class` among them are ranks too. */
export function isChecklist(fields: string[]): boolean {
  if (fields.some((field) => LEVELS.has(field) && !EVERYDAY_WORDS.has(field))) return true;
  return fields.length > 0 && fields.every((field) => field === 'class' || field === 'order');
}

/** The endings that the codes of nomenclature prescribe, longest first. A subtribe's `-ina` also ends many genera. */
const RANK_OF_ENDING = new Map(
  Object.entries({
    mycotina: 'subphylum',
    mycetes: 'class',
    phytina: 'subphylum',
    phyceae: 'class',
    iformes: 'order',
    mycota: 'phylum',
    opsida: 'class',
    oideae: 'subfamily',
    phyta: 'phylum',
    oidea: 'superfamily',
    oidei: 'suborder',
    aceae: 'family',
    ineae: 'suborder',
    ales: 'order',
    idae: 'family',
    inae: 'subfamily',
    odae: 'supertribe',
    eae: 'tribe',
    ini: 'tribe',
  }),
);
const ENDING = new RegExp(`^[A-Z][a-z]+?(${[...RANK_OF_ENDING.keys()].join('|')})$`);
const NOT_TAXA = /^(?:(?:W|Wh|M|Fem|Sc|S|T|Sh|Loc|Nighting|Mor|Gonz)ales|Mini|Gemini|Bikini|Zucchini)$/;
/** The botanical code allows these old names of families beside those in `-aceae`. */
const OLD_FAMILIES =
  /^(?:Compositae|Cruciferae|Gramineae|Guttiferae|Labiatae|Leguminosae|Palmae|Umbelliferae)$/;

export function rankOfEnding(word: string): string | undefined {
  if (OLD_FAMILIES.test(word)) return 'family';
  return NOT_TAXA.test(word) ? undefined : RANK_OF_ENDING.get(ENDING.exec(word)?.[1] ?? '');
}
