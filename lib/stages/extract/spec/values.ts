/** The values that a layer finds on a page, in document order, each with the links that belong to it. */
import { isElement, isText, type Document, type Element, type ParentNode } from '../../../html/dom/nodes.ts';
import type { Page } from '../../../page/page.ts';
import { spend } from '../../../html/dom/budget.ts';
import { textOf } from '../../../html/dom/select.ts';
import { BLOCK_ELEMENTS, UNRENDERED_ELEMENTS } from '../../../html/tokens/tags.ts';
import { LabelTracker, rankOfLabel } from './labels.ts';
import { GENUS, levelOf, RANKS, SPECIES } from '../../taxa/ranks.ts';
import { nearest } from './items.ts';
import type { Link } from './links.ts';
import { NameFinder, type Found } from './names.ts';
import type { Field } from './parse.ts';

export interface Value {
  field: string;
  level: number;
  isRank: boolean;
  text: string;
  /** What an ending such as `::number` gave, where that is no text. */
  data?: unknown;
  element: Element;
  /** Its place among the page's values, in document order. */
  index: number;
  isListed?: boolean;
  /** The items of lists that stand nearest to it. */
  listed?: Value[];
  /** The rank that the label beside it gives, if that is not `field`. */
  label?: string;
  /** The values from this level down have ended before it, as at `Incertae sedis`. */
  endedLevel?: number;
  /** Those that `names` found on the lines after it. */
  synonyms?: string[];
  links: Link[];
}

/** What a layer's selectors matched. */
export interface Matches {
  /** An XPath's match may be an attribute or a text of the element. */
  fields: Map<Element, [Field, match: Element][]>;
  labelled: Set<Element>;
  names?: Set<Element>;
  links: Map<Element, Link[]>;
}

const ITEM = /^(?:li|tr|d[dt]|p|h[1-6])$/;
const HEADING = /^(?:h[1-6]|th|dt)$/;

/** `strays` are the links that come before any value. */
export function valuesOf(tree: Document, page: Page, matches: Matches): { values: Value[]; strays: Link[] } {
  const values: Value[] = [];
  const listed: Value[] = [];
  const strays: Link[] = [];
  let count = 0;
  const labels = new LabelTracker();
  const names = matches.names && new NameFinder(tree, matches.names);
  /** The latest value of `names`, while its item or row lasts. */
  let itemName: Value | undefined;
  let labelledLevel = -1;
  const readsLabels =
    matches.labelled.size > 0 ||
    [...matches.fields.values()].some((found) => found.some(([field]) => field.isRank));

  function selectedValues(element: Element, [field, match]: [Field, Element]): Value[] {
    const { name, level, isRank, isList } = field;
    const label = isRank && labels.isBeside && labels.rank !== name ? labels.rank : undefined;
    const given = field.valuesOf(match, page);
    return (isList ? given.flat() : given.slice(0, 1)).flatMap((value) => {
      if (value === '' || value === null) return [];
      const content =
        typeof value === 'string' ? { text: value } : { text: JSON.stringify(value), data: value };
      return {
        field: name,
        level,
        isRank,
        ...content,
        element,
        index: count++,
        isListed: isList,
        label,
        links: [],
      };
    });
  }

  function labelledValue(element: Element): Value | undefined {
    const whole = textOf(element);
    const colon = whole.indexOf(':');
    const rank = colon < 0 ? labels.rank : rankOfLabel(whole.slice(0, colon));
    const name = whole.slice(colon + 1).trim();
    // A label can itself be a link, to a page about its rank.
    if (!rank || name === '' || rankOfLabel(name)) return undefined;
    const level = levelOf(rank);
    // Zoologists use these words for ranks between class and family, which have no column.
    const isAboveGenus = labelledLevel >= levelOf('class') && labelledLevel < levelOf('family');
    if (isAboveGenus && (labels.isDivision || (level > GENUS + 1 && level < SPECIES))) return undefined;
    labelledLevel = level;
    const text = labels.followsDagger ? `†${name}` : name;
    return { field: rank, level, isRank: true, text, element, index: count++, links: [] };
  }

  function addNames({ entries, endedLevel, synonym }: Found, element: Element): void {
    const add = (value: Pick<Value, 'field' | 'level' | 'isRank' | 'text' | 'endedLevel'>): number =>
      values.push({ ...value, element, index: count++, links: [] });
    for (const [at, { level, name }] of entries.entries())
      add({
        field: RANKS[level]!,
        level,
        isRank: true,
        text: name.verbatim,
        endedLevel: at === 0 ? endedLevel : undefined,
      });
    if (entries.length > 0) itemName = values.at(-1);
    const accepted = synonym && values.findLast(({ isRank }) => isRank);
    if (accepted) (accepted.synonyms ??= []).push(synonym);
  }

  /** `around` are the values that contain the element. It recurses no deeper than `parseDom` allows. */
  function visit(element: Element, around: Value[]): void {
    const breaksLine =
      readsLabels && (BLOCK_ELEMENTS.has(element.tagName) || /^t[dh]$/.test(element.tagName));
    if (breaksLine) labels.breakLine(false);
    const isItem = names !== undefined && ITEM.test(element.tagName);
    if (isItem) itemName = undefined;
    const first = values.length;
    const fields = matches.fields.get(element);
    const found: (Value | undefined)[] = fields?.flatMap((field) => selectedValues(element, field)) ?? [];
    if (!fields && matches.labelled.has(element)) found.push(labelledValue(element));
    for (const value of found) {
      if (value?.isListed) {
        listed.push(value);
        continue;
      }
      // A match within a match is a part of it, unless it is an item of a list inside it.
      const outer = around.findLast(({ field }) => field === value?.field);
      if (!value || (outer && !(element.tagName === 'li' && outer.element.tagName === 'li'))) continue;
      for (const higher of around) endBefore(higher, value);
      values.push(value);
      if (value.isRank) names?.outline.addRanked(value.level, value.text, fields ? 'line' : 'subject');
    }
    const inside = values.length > first ? [...around, ...values.slice(first)] : around;
    visitChildren(element, inside);
    if (inside !== around) labels.endName();
    if (breaksLine) labels.breakLine(HEADING.test(element.tagName));
    if (matches.links.has(element)) {
      const owner =
        values.length > first ? values.at(-1) : (around.at(-1) ?? (names ? itemName : values.at(-1)));
      for (const link of matches.links.get(element)!) {
        if (!names || (owner && !(owner === itemName && names.isOnOtherName(element))))
          (owner?.links ?? strays).push(link);
      }
    }
    if (isItem) itemName = undefined;
  }

  function visitChildren(parent: ParentNode, around: Value[]): void {
    const readsText = readsLabels && !(isElement(parent) && UNRENDERED_ELEMENTS.has(parent.tagName));
    for (const child of parent.childNodes) {
      if (isElement(child)) visit(child, around);
      else if (isText(child)) {
        if (readsText) labels.addText(child.value);
        for (const found of names?.at(child) ?? []) addNames(found, parent as Element);
      }
    }
  }

  visitChildren(tree, []);
  // A page with nothing but lists is one row.
  if (values.length === 0 && listed[0]) values.push({ ...listed[0], listed });
  else nearest(listed, values).forEach((owner, at) => (owner!.listed ??= []).push(listed[at]!));
  return { values: inItemOrder(values), strays };
}

/** In nested lists an item holds the items below it. A name ends where the first of them begins. */
function endBefore(outer: Value, inner: Value): void {
  if (!outer.isRank || !inner.isRank || inner.level < outer.level) return;
  spend(outer.text.length >> 3);
  const end = outer.text.indexOf(inner.text, 1);
  if (end > 0) outer.text = outer.text.slice(0, end).trim();
}

/**
 * A list may put each date before its title. A value that is no rank moves behind the higher value that follows
 * it, if one element holds the two of them and no other value of either field.
 */
function inItemOrder(values: Value[]): Value[] {
  if (values.every(({ isRank }) => isRank)) return values;
  const itemsOfFields = [...new Set(values.map(({ level }) => level))]
    .sort((a, b) => a - b)
    .map((level) => itemsOf(values.filter((value) => value.level === level)));
  const places = new Map(values.map((value, index) => [value, index]));
  for (const [index, items] of itemsOfFields.entries()) {
    for (const [item, value] of items) {
      if (!value || value.isRank) continue;
      for (const higher of itemsOfFields.slice(0, index)) {
        const partner = higher.get(item);
        if (partner) places.set(value, Math.max(places.get(value)!, places.get(partner)!));
      }
    }
  }
  return values.sort((a, b) => places.get(a)! - places.get(b)! || a.level - b.level);
}

/** For each element around the values of one field, the value in it; null if there are several. */
function itemsOf(values: Value[]): Map<ParentNode, Value | null> {
  const items = new Map<ParentNode, Value | null>();
  for (const value of values) {
    for (
      let node: ParentNode | null = value.element;
      node && items.get(node) !== null;
      node = isElement(node) ? node.parentNode : null
    ) {
      items.set(node, items.has(node) ? null : value);
    }
  }
  return items;
}
