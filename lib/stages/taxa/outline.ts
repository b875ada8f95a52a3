/** Follows a list of names that tell their own rank, and knows what each stands under. */
import { isOpenName, parseName, type Name } from './name.ts';
import { rankedText, withoutMarks, type NameLine } from './own-rank.ts';
import { GENUS, levelOf, RANKS, rankOfWord, SPECIES, SUBGENUS } from './ranks.ts';

export interface OutlineLine extends NameLine {
  /** 1 to 6 for a heading, `PARAGRAPH` for plain text, and one more for each list or table around it. */
  depth: number;
}

export const PARAGRAPH = 7;

export interface Entry {
  level: number;
  name: Name;
  depth: number;
  /** `subject`: in the lineage that the page gives for itself. `implied`: a genus known only from a species' name. */
  source: 'subject' | 'line' | 'implied';
}

export class Outline {
  /** Highest first. */
  readonly open: Entry[] = [];
  /** The lines are about another taxon than the page's own. */
  private isAside = false;

  constructor(private readonly hasItalics = false) {}

  private at(level: number): Entry | undefined {
    return this.open.find((entry) => entry.level === level);
  }

  get subject(): Entry | undefined {
    return this.open.findLast(({ source }) => source === 'subject');
  }

  private get context(): { genus?: string; species?: string } {
    return { genus: this.at(GENUS)?.name.canonical, species: this.at(SPECIES)?.name.canonical };
  }

  private push(entry: Entry): Entry {
    while (this.open.length > 0 && this.open.at(-1)!.level >= entry.level) this.open.pop();
    this.open.push(entry);
    return entry;
  }

  /** A name whose rank is known by other means. */
  addRanked(level: number, text: string, source: Entry['source']): void {
    const name = parseName(text.replaceAll('\n', ' '), { ...this.context, rank: RANKS[level] });
    this.push({ level, name, depth: 0, source });
  }

  /** The line's name, if it has one. */
  read(line: OutlineLine, nextText?: string): Entry | undefined {
    const parent = this.open.findLast(({ depth }) => depth < line.depth);
    const found = rankedText(line, {
      ...this.context,
      above: new Map(this.open.map(({ level, name }) => [RANKS[level]!, name.canonical])),
      parentRank: parent?.source === 'line' && line.isItem ? RANKS[parent.level] : undefined,
      nextText,
      hasItalics: this.hasItalics,
    });
    return found && { level: levelOf(found.rank), name: found.name, depth: line.depth, source: 'line' };
  }

  /** Returns it after the genus and species that it implies; nothing if it is no part of the page's subject. */
  add(entry: Entry): Entry[] {
    const { subject } = this;
    const { canonical, citation, subgenus } = entry.name;
    if (subject && entry.level <= subject.level) {
      const own = this.at(entry.level);
      this.isAside = own ? own.name.canonical !== canonical : this.isAside;
      const addsAuthors = own === subject && !this.isAside && citation && !subject.name.citation;
      return addsAuthors ? [this.push({ ...entry, depth: 0, source: 'subject' })] : [];
    }
    if (this.isAside) return [];
    const added: Entry[] = [];
    // A species that names another subgenus ends the one that was listed before it.
    const [genus, listed] = [this.at(GENUS), this.at(SUBGENUS)];
    if (genus && listed?.source === 'line' && subgenus && subgenus !== listed.name.canonical)
      added.push(this.push(genus));
    for (const [at, level] of (entry.level < SPECIES ? [] : [GENUS, SPECIES]).entries()) {
      const implied = canonical.split(' ', at + 1).join(' ');
      const given = this.at(level);
      if (level >= entry.level || implied.endsWith('.') || given?.name.canonical === implied) continue;
      // A species that is listed under another genus stays there, to be flagged.
      const isUnder =
        given?.source !== 'implied' && given && (given.depth < entry.depth || given.name.statedRank);
      if (!isUnder && !isOpenName(implied))
        added.push(this.push({ level, name: parseName(implied), depth: entry.depth, source: 'implied' }));
    }
    return [...added, this.push(entry)];
  }

  /** Ends the names that a line which is no name ends, and returns the level of the highest. */
  endAt({ text, depth }: OutlineLine): number | undefined {
    const isHeading = depth < PARAGRAPH;
    if (isHeading) this.isAside = false;
    const [unplaced, word = ''] =
      /^(?:(\p{L}+):? )?(?:incertae sedis|unplaced|unassigned)\b/iu.exec(withoutMarks(text.slice(0, 80))) ??
      [];
    if (!unplaced && !(isHeading && this.subject)) return undefined;
    const level = levelOf(rankOfWord(word) ?? '');
    const first = this.open.findIndex(
      (entry) =>
        entry.source !== 'subject' &&
        (level >= 0 && level < GENUS
          ? entry.level >= level
          : entry.depth >= depth && (entry !== this.open[0] || isHeading)),
    );
    return first < 0 ? undefined : this.open.splice(first)[0]!.level;
  }
}
