/** The numbers that the model weighs. Each is between 0 and about 1, and none tells one site or theme from another. */
import { headingLevel, type Box } from '../blocks/box.ts';
import { unionOverNames } from '../main/class-names.ts';
import { isLink, type Measured } from '../main/features.ts';
import { ARTICLE, BODY, BOILERPLATE, COMMENTS } from '../main/hints.ts';
import { PRICE } from '../main/shapes.ts';
import { GROUP_TEMPLATE, MANUAL_ADDRESS, PRODUCT_TEMPLATE, PURCHASE, SINGLE_TEMPLATE } from './names.ts';
import { total, type Outline } from './outline.ts';

export type Signals = Record<string, number>;

/** The patterns, each with the name of its signal. */
const signalsNamed = (group: string, patterns: Record<string, RegExp>): { name: string; pattern: RegExp }[] =>
  Object.entries(patterns).map(([name, pattern]) => ({ name: `${group} ${name}`, pattern }));

const PATHS = signalsNamed('path', {
  forum: /[/.](?:forums?|foros?|bbs|boards?|community|discuss\w*|discourse)[/.-]/,
  thread: /\/(?:threads?|topics?|t|questions|comments|viewtopic|showthread|discussions?)[/.]/,
  product: /\/(?:products?|produ[ck]te?|produits?|productos?|p|dp|ip|item|itm)\/[^/]/,
  shop: /\/(?:collections?|shop|store|c|b|browse|catalog\w*|[\w-]*categor\w+)(?:\/|$)/,
  post: /\/(?:blogs?|news|articles?|posts?|insights|resources|guides?|learn)\/[^/]/,
  section:
    /[/-](?:blogs?|news|articles|posts|insights|resources|reviews|recipes|courses|events|stories|latest|all|products|list|directory)\/?$/,
  manual: MANUAL_ADDRESS,
  service: /services?\b|solutions?\b|\/about|consulting/,
  dated: /\/(?:19|20)\d\d\/.*[a-z]/,
  numbered: /\d{4,}/,
});

const TYPES = signalsNamed('type', {
  openGraphArticle: /^article$/,
  website: /^website$/,
  article: /Article$|^BlogPosting$/,
  thread: /^(?:DiscussionForumPosting|QAPage)$/,
  openGraphProduct: /^(?:og:)?product(?:\.item)?$/,
  product: /^Product(?:Group)?$/,
  offer: /Offer$/,
  collection: /^(?:CollectionPage|product\.group|SearchResultsPage)$/,
  list: /^(?:ItemList|OfferCatalog)$/,
  business: /Service$|Business$|^FAQPage$/,
});

/** What authors call the parts of each kind of page. */
const PARTS = signalsNamed('part', {
  product: /product/,
  card: /card|tile|teaser/,
  grid: /grid|listing|results|collection/,
  price: /price/,
  filter: /filter|facet|refine/,
  sort: /sort/,
  pager: /paginat|pager|load-?more|page-numbers/,
  purchase: /add-?_?to-?_?(?:cart|bag|basket)|quantity|qty|buy/,
  detail: /pdp|product[-_]*(?:detail|description|gallery|form|single|main)|sku|specs|specification/,
  post: /post|message/,
  member: /avatar|user-?name|member|user-?info|reput/,
  reply: /reply|replies|answer|thread|topic|forum/,
  excerpt: /excerpt|summary|read-?more/,
  byline: /byline|author/,
  share: /share/,
  contents: /\btoc\b|table-?of-?contents/,
  pitch: /testimonial|cta|hero|service|feature/,
});
const ANY_PART = new RegExp(PARTS.map(({ pattern }) => pattern.source).join('|'));
/** A bit for each of `PARTS`. */
const partsNamed = unionOverNames((written) => {
  const name = written.slice(0, 300).toLowerCase();
  if (!ANY_PART.test(name)) return 0;
  return PARTS.reduce((bits, { pattern }, at) => bits | (Number(pattern.test(name)) << at), 0);
});

const LABELS = signalsNamed('label', {
  count: /^(?:showing\b.*\d|\(?\d[\d,.]* (?:products|items|results|articles|courses|styles))/i,
  sort: /^(?:sort|filter)s?(?: by\b.*|:)?$/i,
  more: /^(?:(?:read|load|show|view) more|continue reading|next(?: page)?)\W*$/i,
  date: /\b(?:19|20)\d\d\b|\d\d:\d\d| ago$/,
});
const ANY_LABEL = new RegExp(LABELS.map(({ pattern }) => pattern.source).join('|'), 'i');
const MAX_LABEL_SIZE = 60;
const MAX_LABELS = 1500;

/** A count on a scale that reaches 1 at `much`. */
const scaled = (count: number, much: number): number => Math.min(1.3, Math.log1p(count) / Math.log1p(much));
const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

export function signalsOf(page: Outline): Signals {
  const signals: Signals = {};
  addClaims(signals, page);
  addParts(signals, page);
  addLabels(signals, page);
  addText(signals, page);
  addRepeats(signals, page);
  return signals;
}

function addClaims(signals: Signals, { address, tree, scan, layout, isHome, isGroup }: Outline): void {
  const place = `/${address.host}${address.path}`;
  for (const { name, pattern } of PATHS) signals[name] = Number(pattern.test(place));
  const steps = address.path.split('/').filter(Boolean);
  const slugWords = steps.at(-1)?.split(/[-_]/).length ?? 0;
  signals['path home'] = Number(isHome);
  signals['path group'] = Number(isGroup);
  signals['path depth'] = scaled(steps.length, 5);
  signals['path words'] = scaled(slugWords, 8);
  signals['path plural'] = Number(slugWords < 4 && /s$/.test(steps.at(-1) ?? ''));
  const types = [...tree.types];
  for (const { name, pattern } of TYPES) signals[name] = Number(types.some((type) => pattern.test(type)));
  signals['template group'] = Number(GROUP_TEMPLATE.test(tree.bodyNames));
  signals['template single'] = Number(SINGLE_TEMPLATE.test(tree.bodyNames));
  signals['template product'] = Number(PRODUCT_TEMPLATE.test(tree.bodyNames));
  signals['meta published'] = Number(scan.meta.has('article:published_time'));
  signals['meta price'] = Number(scan.meta.has('og:price:amount') || scan.meta.has('product:price:amount'));
  signals['times'] = scaled(scan.meta.get('time:')?.length ?? 0, 20);
  signals['next page'] = Number(
    scan.links.some(({ href }) => /[/?&](?:page|paged|p)[/=]2(?:\D|$)/.test(href)),
  );
  signals['checkboxes'] = scaled(tree.fields.filter(({ type }) => type === 'checkbox').length, 50);
  signals[`layout ${layout}`] = 1;
}

function addParts(signals: Signals, { tree }: Outline): void {
  const counts = new Uint32Array(PARTS.length);
  for (let at = 0; at < tree.boxes.length; at++) {
    const { classes } = tree.boxes[at]!;
    if (classes === '') continue;
    for (let parts = partsNamed(classes); parts !== 0; parts &= parts - 1)
      counts[31 - Math.clz32(parts & -parts)]!++;
  }
  PARTS.forEach(({ name }, at) => (signals[name] = scaled(counts[at]!, 100)));
}

function labelsOf(paragraphs: Measured[]): Measured[] {
  return paragraphs.filter(({ size }) => size < MAX_LABEL_SIZE).slice(0, MAX_LABELS);
}

export function purchaseButtons({ tree }: Outline): number {
  let count = tree.fields.filter(({ value }) => PURCHASE.test(value)).length;
  const isButton = ({ tag, parent, classes, href }: Box): boolean =>
    tag.name === 'button' ||
    parent.tag.name === 'button' ||
    (href !== undefined && classes !== '' && classes.length < 200 && /btn|button|cart/.test(classes));
  for (let at = 0; at < tree.paragraphs.length; at++) {
    const { runs } = tree.paragraphs[at]!;
    for (let each = 0; each < runs.length; each++)
      if (isButton(runs[each]!.box) && PURCHASE.test(runs[each]!.text.trimStart())) count++;
  }
  return count;
}

function labelsUnderHeadline({ content, headline }: Outline): string[] {
  const at = headline ? content.indexOf(headline) + 1 : content.length;
  return content.slice(at, at + 6).flatMap(({ size, text }) => (size < MAX_LABEL_SIZE ? text : []));
}

export function hasPriceUnderHeadline(page: Outline): boolean {
  return labelsUnderHeadline(page).some((text) => PRICE.test(text));
}

function addLabels(signals: Signals, page: Outline): void {
  const { stats, shown, content, headline } = page;
  const labels = labelsOf(shown).filter(({ box }) => !stats.isIn(box, BOILERPLATE));
  const telling = labels.filter(({ text }) => ANY_LABEL.test(text));
  for (const { name, pattern } of LABELS) {
    const count = telling.filter(({ text }) => pattern.test(text)).length;
    signals[name] = scaled(count, name === 'label count' || name === 'label sort' ? 2 : 20);
  }
  const prices = labelsOf(content).filter(({ text }) => PRICE.test(text)).length;
  signals['prices'] = scaled(prices, 40);
  signals['many prices'] = Number(prices >= 6);
  const buttons = purchaseButtons(page);
  signals['one purchase'] = Number(buttons === 1 || buttons === 2);
  signals['purchases'] = scaled(buttons, 20);
  signals['price under headline'] = Number(hasPriceUnderHeadline(page));
  signals['date under headline'] = Number(labelsUnderHeadline(page).some((text) => /\b20\d\d\b/.test(text)));
  signals['headline size'] = scaled(Math.max(0, (headline?.size ?? 0) - 15), 60);
}

/** Long paragraphs that were taken for boilerplate. Several are a sign that the page's text was among them. */
export function passagesBeside({ shown, content }: Outline): number {
  const count = (some: Measured[]): number => some.filter(({ prose }) => prose > 250).length;
  return Math.max(0, count(shown) - count(content));
}

function sizesByPlace(
  content: Measured[],
): Record<'code' | 'table' | 'body' | 'article' | 'comments' | 'paragraphs', number> {
  const sizes = { code: 0, table: 0, body: 0, article: 0, comments: 0, paragraphs: 0 };
  for (let at = 0; at < content.length; at++) {
    const { box, size } = content[at]!;
    sizes.code += box.pre ? size : 0;
    sizes.table += box.table ? size : 0;
    sizes.body += box.kindsAround & BODY ? size : 0;
    sizes.article += box.kindsAround & ARTICLE ? size : 0;
    sizes.comments += box.kindsAround & COMMENTS ? size : 0;
    sizes.paragraphs += box.tag.name === 'p' ? size : 0;
  }
  return sizes;
}

function addText(signals: Signals, page: Outline): void {
  const { shown, content, main, own, inEntries, pointers } = page;
  const size = total(content, 'size');
  const sizes = sizesByPlace(content);
  const passages = own.filter(({ prose }) => prose > 200);
  const headings = content.filter(({ box }) => headingLevel(box.tag) > 1);
  Object.assign(signals, {
    'own prose': scaled(total(own, 'prose') / 200, 100),
    'own prose share': share(total(own, 'prose'), size),
    'main prose share': share(total(main, 'prose'), total(main, 'size')),
    'main linked share': share(total(main, 'linked'), total(main, 'size')),
    'linked share': share(total(content, 'linked'), size),
    'content share': share(size, total(shown, 'size')),
    'passages beside': scaled(passagesBeside(page), 20),
    passages: scaled(passages.length, 30),
    'passage share': share(total(passages, 'size'), size),
    entries: scaled(page.entryCount, 30),
    'entry share': share(total(inEntries, 'size'), size),
    pointers: scaled(pointers.length, 100),
    'pointer share': share(pointers.length, content.length),
    headings: scaled(headings.length, 40),
    'linked heading share': share(headings.filter(isLink).length, headings.length),
    'code share': Math.sqrt(share(sizes.code, size)),
    'table share': share(sizes.table, size),
    'body share': share(sizes.body, size),
    'article share': share(sizes.article, size),
    'comment share': share(sizes.comments, size),
    'paragraph share': share(sizes.paragraphs, size),
    'cut short': scaled(
      content.filter(({ text }) => text.endsWith('…') || text.endsWith('...') || text.endsWith('…]')).length,
      10,
    ),
  });
}

/** Lists and threads are rows of boxes that look alike. A list's rows each lead to another page. */
function addRepeats(signals: Signals, { tree: { boxes }, content, pointers }: Outline): void {
  const sizes = new Uint32Array(boxes.length);
  const counts = new Uint32Array(boxes.length);
  const links = new Uint32Array(boxes.length);
  for (let at = 0; at < content.length; at++) {
    const { box, size } = content[at]!;
    sizes[box.index]! += size;
    counts[box.index]!++;
  }
  for (let at = 0; at < pointers.length; at++) links[pointers[at]!.box.index]!++;
  const rows: Box[] = [];
  for (let at = boxes.length - 1; at > 0; at--) {
    if (counts[at] === 0) continue;
    const box = boxes[at]!;
    const parent = box.parent.index;
    sizes[parent]! += sizes[at]!;
    counts[parent]! += counts[at]!;
    links[parent]! += links[at]!;
    if ((counts[at]! > 1 || box.allImages > 0) && sizes[at]! < 1000) rows.push(box);
  }

  const [all, linked, pictured] = [new Rows(), new Rows(), new Rows()];
  for (const siblings of Map.groupBy(rows, ({ parent }) => parent).values()) {
    let [size, linkedSize, linkedCount, picturedCount] = [0, 0, 0, 0];
    for (const { index, allImages } of siblings) {
      size += sizes[index]!;
      if (allImages > 0) picturedCount++;
      if (links[index] === 0) continue;
      linkedCount++;
      linkedSize += sizes[index]!;
    }
    all.add(siblings.length, size);
    linked.add(linkedCount, linkedSize);
    pictured.add(picturedCount, size);
  }
  signals['rows'] = scaled(all.most, 40);
  signals['row share'] = Math.min(1, share(all.size, sizes[0]!));
  signals['linked rows'] = scaled(linked.most, 40);
  signals['linked row share'] = Math.min(1, share(linked.size, sizes[0]!));
  signals['pictured rows'] = scaled(pictured.most, 40);
  signals['pictured row share'] = Math.min(1, share(pictured.size, sizes[0]!));
}

class Rows {
  /** The most rows in one box. */
  most = 0;
  /** Of the text in lists of four rows or more. */
  size = 0;

  add(count: number, size: number): void {
    this.most = Math.max(this.most, count);
    if (count >= 4) this.size += size;
  }
}
