/** What a Word file's styles and list definitions say about its paragraphs and runs. */
import { childAt, elementsOf, settingAt } from './xml.ts';
import type { XmlElement, Zip } from './zip.ts';

/** Styles can be based on each other in a ring. */
const MAX_ANCESTORS = 20;
const LIST_LEVELS = 9;

export interface ListItem {
  list: string;
  level: number;
  /** A bulleted item has none. */
  number?: number;
}

const byAttribute = (elements: XmlElement[], name: string): Map<string | undefined, XmlElement> =>
  new Map(elements.map((element) => [element.attribs[name], element]));

export class WordStyles {
  private readonly styles: Map<string | undefined, XmlElement>;
  private readonly lists: Map<string | undefined, XmlElement>;
  private readonly definitions: Map<string | undefined, XmlElement>;
  /** The last number at each level. Lists that share a definition count on from each other. */
  private readonly counts = new Map<XmlElement | undefined, number[]>();
  private readonly begun = new Set<string>();

  constructor(zip: Zip) {
    this.styles = byAttribute(zip.elementsIn('word/styles.xml')('style'), 'w:styleId');
    const find = zip.elementsIn('word/numbering.xml');
    this.lists = byAttribute(find('num'), 'w:numId');
    this.definitions = byAttribute(find('abstractNum'), 'w:abstractNumId');
  }

  /** The style of a paragraph or a run, and then those that it is based on. */
  stylesOf(element: XmlElement): XmlElement[] {
    const chain: XmlElement[] = [];
    let id = settingAt(element, `${element.name}Pr`, `${element.name}Style`);
    while (id !== undefined && this.styles.has(id) && chain.length < MAX_ANCESTORS) {
      chain.push(this.styles.get(id)!);
      id = settingAt(chain.at(-1), 'w:basedOn');
    }
    return chain;
  }

  /** A setting of a paragraph or a run: its own, or else its style's. */
  setting(element: XmlElement, ...path: string[]): string | undefined {
    return [element, ...this.stylesOf(element)]
      .map((holder) => settingAt(holder, `${element.name}Pr`, ...path))
      .find((value) => value !== undefined);
  }

  /** Counts a paragraph, if it shows a bullet or a number. Paragraphs must come in the order of the text. */
  count(paragraph: XmlElement): ListItem | undefined {
    const list = this.setting(paragraph, 'w:numPr', 'w:numId') ?? '';
    const level = Number(this.setting(paragraph, 'w:numPr', 'w:ilvl') ?? 0);
    const instance = this.lists.get(list);
    if (!instance || !Number.isInteger(level) || level < 0 || level >= LIST_LEVELS) return undefined;
    const definition = this.definitionOf(instance);
    const atLevel = (parent: XmlElement | undefined, name: string): XmlElement | undefined =>
      elementsOf(parent, name).find(({ attribs }) => Number(attribs['w:ilvl'] ?? 0) === level);
    const override = atLevel(instance, 'w:lvlOverride');
    const format = childAt(override, 'w:lvl') ?? atLevel(definition, 'w:lvl');
    const kind = settingAt(format, 'w:numFmt');
    if (kind === 'none' || settingAt(format, 'w:lvlText')?.trim() === '') return undefined;
    const counts = this.counts.getOrInsert(definition, []);
    const ownStart = settingAt(override, 'w:startOverride');
    const restarts = ownStart !== undefined && !this.begun.has(`${list} ${level}`);
    this.begun.add(`${list} ${level}`);
    const last = restarts ? undefined : counts[level];
    const number = last === undefined ? Number(ownStart ?? settingAt(format, 'w:start') ?? 1) : last + 1;
    counts.length = level;
    counts.push(number);
    return kind === 'bullet' ? { list, level } : { list, level, number };
  }

  /** A definition may only name a style, whose list has the levels. */
  private definitionOf(instance: XmlElement): XmlElement | undefined {
    const of = (one: XmlElement | undefined): XmlElement | undefined =>
      this.definitions.get(settingAt(one, 'w:abstractNumId') ?? '');
    const style = this.styles.get(settingAt(of(instance), 'w:numStyleLink') ?? '');
    return of(style ? this.lists.get(settingAt(style, 'w:pPr', 'w:numPr', 'w:numId')) : instance);
  }
}
