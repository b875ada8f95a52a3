/** Reads a checklist from running text, where names stand between lines of distribution and remarks. */
import { InputError, quote } from '../../base/errors.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import { hasYear } from './citation.ts';
import { Outline, PARAGRAPH, type Entry } from './outline.ts';
import { isNumbered, standsFor, withoutMarks } from './own-rank.ts';
import { GENUS, RANKS, rankOfWord, SPECIES } from './ranks.ts';
import { SYNONYM_MARK } from './synonyms.ts';
import { KNOWN_COLUMNS } from './table.ts';
import { ROW_KEYS, type LayerRecord, type LayerRow } from './types.ts';

export interface TextRecord extends JsonRecord {
  url?: string;
  text?: string;
}

export function checkTextRecord(record: JsonRecord): TextRecord {
  const hasText = typeof record.text === 'string' || isFailure(record) || record.skip === true;
  if (hasText && typeof (record.url ?? '') === 'string') return record;
  throw new InputError('no text in this record; expected the output of extract');
}

/** A page for each document. Texts without a URL are read as one. */
export async function* pagesOfTexts(
  documents: AsyncIterable<TextRecord[]>,
  warn: (message: string) => void,
): AsyncGenerator<LayerRecord[]> {
  const unnamed: string[] = [];
  const unread: string[] = [];
  let hasNames = false;
  function pageOf(url: string, text: string): LayerRecord {
    const rows = rowsOfText(text, unread);
    hasNames ||= rows.length > 0;
    return { url, rows };
  }
  for await (const batch of documents) {
    yield batch.flatMap((record) => {
      const { url, text = '' } = record;
      if (isFailure(record)) return url ? [{ url, error: record.error }] : [];
      if (url) return [pageOf(url, text)];
      unnamed.push(text);
      return [];
    });
  }
  if (unnamed.length > 0) yield [pageOf('', unnamed.join('\n'))];
  if (!hasNames) warn('no line of the text begins with a scientific name');
  if (unread[0])
    warn(
      `no name read in ${unread.length} numbered ${unread.length === 1 ? 'line' : 'lines'}: ${quote(unread[0], 200)}`,
    );
}

const LABELS = `(?:(?:General|Global|World|Geographic(?:al)?) [Dd]|D)istribution|Range|Remarks?|Notes?|Comments?|Hab(?:itats?)?|\
Host(?: ?plant)?s?|Type (?:locality|species|genus|material)|(?:Material|Specimens) examined|Records|\
(?:Common|Vernacular|English) [Nn]ames?|Status|Synonym[sy]?|Diagnosis|Description|Etymology|Biology|Ecology`;
const KNOWN_LABEL = new RegExp(`^(${LABELS})(?: ?[:.][ –—-]*| ?[–—-] ?|$)`, 'i');
const ANY_LABEL = /^(\p{Lu}\p{L}+(?: \p{L}+){0,2}): /u;
/** After these, the text is no longer about the last taxon. */
const SECTION =
  /^(?:\d+\.? )?(?:discussion|conclusions?|acknowledge?ments?|index|(references|literature(?: cited)?|bibliography))[.:]?$/i;
const CAPTION = /^(?:Fig(?:ure)?s?\.?|Plate|Table|Map) \d/;

const NUMBERED_SPECIES = String.raw`(\d{1,5})[a-z]?[.)] ?[†*?]?\p{Lu}(?:\p{Ll}+|\.) ?(?:\(\p{Lu}\p{Ll}+\))? \p{Ll}{3}`;
const RANK_LABEL = '(?:(?:Sub|Super|Infra)(?:class|order|family|tribe|genus)|Class|Order|Family|Tribe|Genus)';
const BEFORE_PART = new RegExp(
  String.raw`(?<=[.)\d] ?| )(?=(?:${LABELS}):)|(?<=[.)\d] )(?=(?:${LABELS})\. )|` +
    String.raw`(?<= )(?<!\b(?:the|in|of|to|Type) )(?=${RANK_LABEL}:? \p{Lu})|` +
    String.raw`(?<=\. |\b\p{Lu}\p{Ll}{1,20} )(?<!${RANK_LABEL} |^\d+\. )(?=\p{Lu}\p{Ll}+(?:idae|inae|aceae)$)`,
  'u',
);

/** A PDF's paragraph can hold several entries, and a line can hold a name and its distribution. */
function linesOf(text: string): string[] {
  let latest = 0;
  const lines = text
    .replace(/[^\S\r\n]+/g, ' ')
    .replace(
      new RegExp(
        String.raw`(?<=^|\s)(?<!(?:Figs?\.|Figures?|Plate|Table|Map) )(?=${NUMBERED_SPECIES})`,
        'gu',
      ),
      (_, number: string, at: number, all: string) => {
        // Inside a line, only the next number begins an entry.
        if (
          ![1, latest + 1].includes(Number(number)) &&
          !/(?:^|[\r\n]) ?$/.test(all.slice(Math.max(0, at - 2), at))
        )
          return '';
        latest = Number(number);
        return '\n';
      },
    )
    .split(/[\r\n]+/)
    .flatMap((line) => line.trim().split(BEFORE_PART));
  return lines.map((line) => line.trim().replace(/^(\d+) (?=\p{Lu}\p{Ll}+ \p{Ll})/u, '$1. ')).filter(Boolean);
}

function fieldOf(label: string): string {
  const name = label
    .toLowerCase()
    .replaceAll(' ', '_')
    .replace(/^remark$/, 'remarks')
    .replace(/^hab$/, 'habitat')
    .replace(/^synonym[sy]$/, 'synonym');
  return ROW_KEYS.includes(name) || KNOWN_COLUMNS.includes(name) ? `input_${name}` : name;
}

const hasPage = (line: string): boolean => /\d{4}[a-z]?\)? ?: ?\d/.test(line);
const endsMidSentence = (line = ''): boolean => / (?:to|from|of|with|and|as|by|than|in|on)$/.test(line);

/** `unread` gets the lines that go on with the numbers of the names, and yet have none. */
export function rowsOfText(text: string, unread: string[] = []): LayerRow[] {
  const lines = linesOf(text);
  const outline = new Outline();
  const read = (line: string, next?: string): Entry | undefined =>
    outline.read({ text: line, depth: PARAGRAPH }, next);
  const hasNumbers = lines.some((line) => isNumbered(line) && (read(line)?.level ?? 0) >= SPECIES);
  const rows: LayerRow[] = [];
  /** The latest taxon's texts, and the one that a further line goes on with. */
  let fields: Map<string, string[]> | undefined;
  let field: string | undefined;
  let isInReferences = false;
  let number = 0;

  function endTaxon(): void {
    for (const [name, parts] of fields ?? []) {
      if (parts.length > 0) rows.at(-1)![name] = parts.join(name === 'synonym' ? '; ' : ' ');
    }
    fields = field = undefined;
  }
  function addText(name: string, part: string): void {
    field = name;
    if (part) fields?.getOrInsert(name, []).push(part);
  }
  /** A name in a synonymy or in a remark has no entry of its own. */
  function isEntry({ level, name }: Entry, at: number): boolean {
    if (isNumbered(lines[at]!)) return true;
    if (field && endsMidSentence(lines[at - 1])) return false;
    const latest = outline.open.at(-1);
    if (hasPage(lines[at]!) && fields && latest?.level === level && !hasPage(latest.name.verbatim))
      return false;
    if (level < SPECIES) return !isInReferences || name.statedRank !== undefined;
    const species = outline.open.find((entry) => entry.level === SPECIES)?.name.canonical;
    if (level > SPECIES && name.canonical.startsWith(`${species} `)) return field !== 'synonym';
    return !hasNumbers && !isInReferences && !(field === 'synonym' && fields?.get(field) === undefined);
  }

  for (let at = 0; at < lines.length; at++) {
    const start = at;
    let line = lines[at]!;
    const section = SECTION.exec(line);
    if (section) {
      endTaxon();
      isInReferences = section[1] !== undefined;
      continue;
    }
    if (CAPTION.test(line)) continue;
    let label = KNOWN_LABEL.exec(line);
    if (!label && SYNONYM_MARK.test(line)) {
      addText('synonym', line.replace(SYNONYM_MARK, ''));
      continue;
    }
    let entry = label ? undefined : read(line, lines[at + 1]);
    // Authors that run on to the next line.
    const next = lines[at + 1] ?? '';
    if (
      entry &&
      !hasYear(line) &&
      (/[,&]$| et$|\([^)]*$/.test(line) || /^(?:& |\d{4}\)?$)/.test(next)) &&
      !isNumbered(next)
    ) {
      line += ` ${lines[++at] ?? ''}`;
      entry = read(line.trim()) ?? entry;
    }
    // Square brackets set off a doubtful or excluded species.
    const opened = line.replace(/^(\d+\. )?\[/, '$1');
    if (hasNumbers && isNumbered(opened) && !isInReferences) {
      const isUnread = !entry && number > 0 && parseInt(opened) === number + 1;
      if (entry || isUnread) number = parseInt(opened);
      if (isUnread) unread.push(line);
      // What follows another species' line is not about the one before it.
      const genus = outline.open.find(({ level }) => level === GENUS)?.name.canonical;
      if (isUnread && (read(opened) ?? standsFor(withoutMarks(opened).split(' ', 1)[0]!, genus))) {
        endTaxon();
        continue;
      }
    }
    if (entry && isEntry(entry, start)) {
      endTaxon();
      outline.add(entry);
      rows.push(Object.fromEntries(outline.open.map(({ level, name }) => [RANKS[level]!, name.verbatim])));
      fields = new Map();
      isInReferences = false;
    } else if (entry && (field ?? 'synonym') === 'synonym') {
      const { canonical, ranked, citation = '' } = entry.name;
      const isOwn = canonical === outline.open.at(-1)?.name.canonical;
      addText('synonym', isOwn ? '' : `${ranked ?? canonical} ${citation}`.trim());
    } else if ((label ??= ANY_LABEL.exec(line)) && !rankOfWord(label[1]!)) {
      addText(fieldOf(label[1]!), line.slice(label[0].length));
    } else if (outline.endAt({ text: line, depth: PARAGRAPH }) !== undefined) endTaxon();
    else addText(field === undefined || field === 'synonym' ? 'remarks' : field, line);
  }
  endTaxon();
  return rows;
}
