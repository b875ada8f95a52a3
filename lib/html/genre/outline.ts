/** Parts a page's content into its own text and its entries: the titles of other pages, each with what stands under it. */
import { headingLevel, type Box } from '../blocks/box.ts';
import type { Choice } from '../main/choose.ts';
import { isLink, type Measured } from '../main/features.ts';
import type { Scan } from '../scan/scan.ts';
import { addressOf, isGroupAddress, isHome, WRITER_OR_POST, type Address } from './names.ts';

export interface Source {
  url: string;
  baseUrl: string;
  scan(): Scan;
}

export interface Outline extends Choice {
  scan: Scan;
  address: Address;
  isHome: boolean;
  /** Its address is that of a tag, a month or the like. */
  isGroup: boolean;
  /** The heading that names the page itself. */
  headline?: Measured;
  entryCount: number;
  inEntries: Measured[];
  own: Measured[];
  /** The paragraphs of the content that are mostly a link to another page of the site. */
  pointers: Measured[];
}

export function total(paragraphs: Measured[], measure: 'size' | 'prose' | 'linked'): number {
  let sum = 0;
  for (let at = 0; at < paragraphs.length; at++) {
    const one = paragraphs[at]!;
    sum += measure === 'size' ? one.size : measure === 'prose' ? one.prose : one.linked;
  }
  return sum;
}

const MAX_TITLE_SIZE = 300;
/** Many paragraphs can share one attribute, so only this much of it is read. */
const MAX_ATTRIBUTE = 1000;
/** A heading without a tag ranks below all others. */
const LOWEST_LEVEL = 7;

const levelOf = ({ box }: Measured): number => headingLevel(box.tag) || LOWEST_LEVEL;
const spelling = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

export function outlineOf(choice: Choice, source: Source): Outline {
  const { content } = choice;
  const scan = source.scan();
  const address = addressOf(source.url);
  const site = address.host.replace(/^www\./, '');
  const staysOnSite = (href: string | undefined): boolean =>
    href !== undefined &&
    (/^(?:https?:)?\/\//i.test(href) ? href.includes(site) : !/^(?:#|$|[a-z]+:[^A-Z])/.test(href));
  const pointers = content.filter((one) => 2 * one.linked > one.size && staysOnSite(hrefOf(one)));

  const { isSelf, leadsElsewhere } = linkTests(source);
  const linkedTitles = new Set(
    pointers.filter(
      (one) =>
        isLink(one) && isTitle(one) && !WRITER_OR_POST.test(hrefOf(one)!) && leadsElsewhere(hrefOf(one)!),
    ),
  );
  const title = spelling(scan.title.slice(0, 2 * MAX_TITLE_SIZE));
  const isInTitle = ({ text }: Measured): boolean => title.includes(spelling(text) || ' ');
  const headings = content.filter((one) => levelOf(one) <= 3 && one.size < MAX_TITLE_SIZE).slice(0, 20);
  const isGroup = isGroupAddress(address);
  const isNamed = (one: Measured): boolean => isInTitle(one) && one.text.length > title.length / 4;
  const plain = headings.filter((one) => !isLink(one));
  // A post that is reached by a second address links to its first, and still has its heading in its title.
  const first = headings.find((one) => linkedTitles.has(one));
  const isOwn = first && !isGroup && isNamed(first) && !plain.some(({ text }) => text === first.text);
  const headline = isOwn
    ? first
    : (plain.find((one) => levelOf(one) === 1) ??
      plain.find(isNamed) ??
      headings.find((one) => !linkedTitles.has(one) && isNamed(one) && isSelf(hrefOf(one) ?? '')));
  if (headline) linkedTitles.delete(headline);

  const listed = entryParagraphs(choice, linkedTitles, headline);
  const own = listed.size === 0 ? content : content.filter((one) => !listed.has(one));
  return {
    tree: choice.tree,
    stats: choice.stats,
    layout: choice.layout,
    shown: choice.shown,
    content,
    main: choice.main,
    scan,
    address,
    isHome: isHome(address),
    isGroup,
    headline,
    entryCount: linkedTitles.size,
    inEntries: [...listed],
    own,
    pointers,
  };
}

export function hrefOf({ runs }: Measured): string | undefined {
  return runs.find(({ box }) => box.link)?.box.link!.href?.slice(0, MAX_ATTRIBUTE);
}

function isTitle(paragraph: Measured): boolean {
  const { box, runs, size } = paragraph;
  const isNamed = ({ classes }: Box): boolean =>
    /title|headline|heading/i.test(classes.slice(0, MAX_ATTRIBUTE));
  return (
    size < MAX_TITLE_SIZE && (levelOf(paragraph) < LOWEST_LEVEL || isNamed(box) || isNamed(runs[0]!.box))
  );
}

/** A link leads elsewhere unless it is to the page itself, or up to the home page or a section that holds it. */
function linkTests(source: Source): Record<'isSelf' | 'leadsElsewhere', (href: string) => boolean> {
  const placeOf = (href: string): string => {
    const { pathname = '', search = '' } =
      URL.parse(href, source.baseUrl.slice(0, MAX_ATTRIBUTE)) ?? URL.parse(href, 'file:///') ?? {};
    return `${pathname.replace(/\/(?:index\.\w+)?$/, '')}/${search}`;
  };
  const { meta } = source.scan();
  let places: string[] | undefined;
  const ownPlaces = (): string[] =>
    (places ??= [source.url, ...(meta.get('link:canonical')?.slice(0, 1) ?? [])].map(placeOf));
  const holds = (outer: string, inner: string): boolean =>
    inner.startsWith(outer) && (outer === inner || outer.endsWith('/') || inner[outer.length] === '&');
  return {
    isSelf: (href) => ownPlaces().includes(placeOf(href)),
    leadsElsewhere: (href) => {
      const place = placeOf(href);
      return !ownPlaces().some((own) => holds(place, own));
    },
  };
}

/** An entry reaches to the end of the widest box that holds no other title, or else to the next heading of its rank. */
function entryParagraphs(
  { tree, content }: Choice,
  titles: Set<Measured>,
  headline?: Measured,
): Set<Measured> {
  const listed = new Set<Measured>();
  if (titles.size === 0) return listed;
  const { boxes } = tree;
  const titlesIn = new Uint32Array(boxes.length);
  for (const { box } of headline ? [headline, ...titles] : titles) titlesIn[box.index]!++;
  for (let at = boxes.length - 1; at > 0; at--) titlesIn[boxes[at]!.parent.index]! += titlesIn[at]!;
  const holds = (outer: Box, inner?: Measured): boolean => inner !== undefined && outer.holds(inner.box);

  let isInEntry: (paragraph: Measured) => boolean = () => false;
  for (const [at, paragraph] of content.entries()) {
    if (titles.has(paragraph)) {
      let entry = paragraph.box;
      while (entry.depth > 0 && entry.tag.name !== 'article' && titlesIn[entry.parent.index] === 1)
        entry = entry.parent;
      const level = levelOf(paragraph);
      isInEntry =
        holds(entry, content[at + 1]) || holds(entry, content[at - 1]) || level === LOWEST_LEVEL
          ? (next) => holds(entry, next)
          : (next) => holds(entry.parent, next) && next !== headline && levelOf(next) > level;
    } else if (!isInEntry(paragraph)) {
      isInEntry = () => false;
      continue;
    }
    listed.add(paragraph);
  }
  return listed;
}
