/** A checklist as a Darwin Core taxon table. */
import { hash } from 'node:crypto';
import { scalarText } from '../../records/exact-json.ts';
import type { JsonRecord } from '../../records/types.ts';
import { hasYear, splitCitation } from './citation.ts';
import { remarksOn } from './formats.ts';
import { epithetsOf, rankByForm, type Name } from './name.ts';
import { GENUS, SPECIES } from './ranks.ts';
import { isSynonymField, synonymsOf } from './synonyms.ts';
import { UNRANKED, type Taxon } from './taxon.ts';

const words = (text: string): string[] => text.split(/\s+/);

const RANK_TERMS = words('kingdom phylum class order superfamily family subfamily tribe subtribe genus');

/** The terms that every table has. */
const COLUMNS = [
  ...words('taxonID parentNameUsageID scientificName scientificNameAuthorship namePublishedInYear taxonRank'),
  ...RANK_TERMS,
  ...words(`infragenericEpithet specificEpithet infraspecificEpithet taxonRemarks references
    acceptedNameUsageID taxonomicStatus vernacularName higherClassification`),
];

/** The terms that a spec's field can fill, each with the other names that people give to such a field. */
const FIELD_TERMS = `scientificNameAuthorship authorship author authors authority
  namePublishedInYear year
  vernacularName vernacular vernacularnames common commonname commonnames englishname
  taxonRemarks remarks remark notes note comments comment
  taxonomicStatus
  nomenclaturalStatus
  nomenclaturalCode
  namePublishedIn
  nameAccordingTo
  originalNameUsage basionym
  scientificNameID lsid
  taxonConceptID
  verbatimTaxonRank
  cultivarEpithet cultivar
  datasetName
  habitat
  locality
  country
  countryCode
  stateProvince
  establishmentMeans
  occurrenceStatus
  typeStatus
  associatedMedia image images`
  .split('\n')
  .map((line) => words(line.trim()));

const TERM_OF_FIELD = new Map(
  FIELD_TERMS.flatMap((names) => names.map((name) => [name.toLowerCase(), names[0]!])),
);
export const TERMS = new Set([...COLUMNS, ...TERM_OF_FIELD.values()]);

/** A `status` may as well be a category of threat, or say that a species is resident. */
const TAXONOMIC_STATUS =
  /^(?:(?:un|provisionally )?accepted|(?:in)?valid|doubtful|misapplied|(?:\w+ )?synonym)$/i;

export class DarwinCoreTable {
  readonly columns: string[];
  private readonly columnOfField = new Map<string, string>();
  private readonly homonyms = new Set<string>();

  constructor(private readonly root: Taxon) {
    const names = new Set<string>();
    const isTaxonomicStatus = new Map<string, boolean>();
    let hasExtinct = false;
    for (const taxon of root.walk()) {
      if (names.size === names.add(keyOf(taxon)).size) this.homonyms.add(keyOf(taxon));
      hasExtinct ||= taxon.name.isExtinct;
      for (const [field, values] of taxon.fields ?? []) {
        const isSo = isTaxonomicStatus.get(field) ?? /^status$/i.test(field);
        isTaxonomicStatus.set(
          field,
          isSo && values.values().every((value) => TAXONOMIC_STATUS.test(String(value))),
        );
      }
    }
    const taken = new Set<string>();
    for (const [field, isStatus] of isTaxonomicStatus) {
      if (isSynonymField(field)) continue;
      const term = isStatus
        ? 'taxonomicStatus'
        : TERM_OF_FIELD.get(field.toLowerCase().replace(/[ _.-]/g, ''));
      let column = term && !taken.has(term) ? term : field;
      while (taken.has(column) || (column !== term && TERMS.has(column))) column = `input_${column}`;
      taken.add(column);
      this.columnOfField.set(field, column);
    }
    this.columns = [...new Set([...COLUMNS, ...taken, ...(hasExtinct ? ['extinct'] : [])])];
  }

  /** A row for every taxon, parents first, and after each those of its synonyms. */
  *rows(): Generator<JsonRecord> {
    const parentIds = new Map<Taxon | undefined, string>();
    const ids = new Set<string>();
    // An id comes from the name, so that it stays when the site adds or moves other taxa.
    function idOf(key: string): string {
      const id = `t${hash('sha256', key).slice(0, 16)}`;
      return ids.size < ids.add(id).size ? id : idOf(`${key}+`);
    }
    for (const taxon of this.root.walk()) {
      if (!taxon.rank) continue;
      const { lineage, name } = taxon;
      const higher = lineage.slice(0, -1).map((above) => above.name.canonical);
      const key = keyOf(taxon);
      const taxonID = idOf(
        this.homonyms.has(key) ? [key, name.citation, name.vernacular, ...higher].join('\n') : key,
      );
      if (taxon.children) parentIds.set(taxon, taxonID);
      const selected = this.selectedFor(taxon);
      const row: JsonRecord = {
        taxonID,
        parentNameUsageID: parentIds.get(taxon.parent),
        ...termsOf({ ...name, citation: citationOf(name, selected) }, taxon.rank, taxon.level >= SPECIES),
        references: name.url || undefined,
        taxonomicStatus: 'accepted',
        vernacularName: name.vernacular,
        higherClassification: higher.join(' | ') || undefined,
        extinct: lineage.some((above) => above.name.isExtinct) || undefined,
      };
      for (const { rank, level, name } of lineage) {
        if (RANK_TERMS.includes(rank!)) row[rank!] = name.canonical;
        else if (level > GENUS && level < SPECIES) row.infragenericEpithet = name.canonical;
      }
      const { scientificNameAuthorship } = row;
      const taxonRemarks = [selected.taxonRemarks ?? [], remarksOn(taxon)].flat().join('; ') || undefined;
      yield Object.assign(row, selected, { scientificNameAuthorship, taxonRemarks });
      for (const synonym of synonymsOf(taxon)) {
        const rank = rankByForm(synonym) ?? (taxon.level < SPECIES ? taxon.rank : undefined);
        yield {
          taxonID: idOf([taxonID, synonym.canonical, synonym.citation].join('\n')),
          ...termsOf(synonym, rank, true),
          kingdom: row.kingdom,
          references: row.references,
          acceptedNameUsageID: taxonID,
          taxonomicStatus: 'synonym',
        };
      }
    }
  }

  /** Its own fields, and those of the rows without a rank that led to it. */
  private selectedFor(taxon: Taxon): Record<string, string> {
    const selected: Record<string, string> = {};
    for (
      let owner: Taxon | undefined = taxon;
      owner && (owner === taxon || owner.level === UNRANKED);
      owner = owner.parent
    ) {
      for (const [field, values] of owner.fields ?? []) {
        const column = this.columnOfField.get(field);
        const texts = [...values].flat().map((value) => scalarText(value) ?? JSON.stringify(value));
        if (column && texts.length > 0) selected[column] ??= [...new Set(texts)].join(' | ');
      }
    }
    return selected;
  }
}

const keyOf = ({ rank, name }: Taxon): string => `${rank} ${name.canonical}`;

/** Authors and year may each have been selected apart from the name. */
function citationOf(name: Name, selected: Record<string, string>): string | undefined {
  const { scientificNameAuthorship: authors = name.citation, namePublishedInYear: year } = selected;
  return authors && year && !hasYear(authors) ? authors.replace(/\)?$/, (end) => `, ${year}${end}`) : authors;
}

function termsOf(name: Name, taxonRank: string | undefined, mayHaveEpithets: boolean): JsonRecord {
  const { canonical, ranked, citation } = name;
  const [specificEpithet, ...lower] = mayHaveEpithets ? epithetsOf(name) : [];
  return {
    scientificName: `${ranked ?? canonical} ${citation ?? ''}`.trim(),
    scientificNameAuthorship: citation,
    namePublishedInYear: splitCitation(citation).year,
    taxonRank,
    genus: specificEpithet && /^[^ .]+(?= )/.exec(canonical)?.[0],
    specificEpithet: specificEpithet?.replace('×', ''),
    infraspecificEpithet: lower.at(-1)?.replace('×', ''),
  };
}
