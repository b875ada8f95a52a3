/** The numbers that the model weighs. Each is between 0 and about 1, and none tells one site or theme from another. */
import { headingLevel } from '../blocks/box.ts';
import { unionOverNames } from '../main/class-names.ts';
import { isLink, type Measured } from '../main/features.ts';
import { ARTICLE, BODY, BOILERPLATE, COMMENTS } from '../main/hints.ts';
import { PRICE } from '../main/shapes.ts';
import { GROUP_TEMPLATE, MANUAL_ADDRESS, PRODUCT_TEMPLATE, PURCHASE, SINGLE_TEMPLATE } from './names.ts';
import { total, type Outline } from './outline.ts';

export type Signals = Record<string, number>;

const PATHS = Object.entries({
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

const TYPES = Object.entries({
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
const PARTS = Object.entries({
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
const ANY_PART = new RegExp(PARTS.map(([, { source }]) => source).join('|'));
/** A bit for each of `PARTS`. */
const partsNamed = unionOverNames((written) => {
  const name = written.slice(0, 300).toLowerCase();
  if (!ANY_PART.test(name)) return 0;
  return PARTS.reduce((bits, [, pattern], at) => bits | (Number(pattern.test(name)) << at), 0);
});

const LABELS = Object.entries({
  count: /^(?:showing\b.*\d|\(?\d[\d,.]* (?:products|items|results|articles|courses|styles))/i,
  sort: /^(?:sort|filter)s?(?: by\b.*|:)?$/i,
  more: /^(?:(?:read|load|show|view) more|continue reading|next(?: page)?)\W*$/i,
  date: /\b(?:19|20)\d\d\b|\d\d:\d\d| ago$/,
});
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
  for (const [name, pattern] of PATHS) signals[`path ${name}`] = Number(pattern.test(place));
  const steps = address.path.split('/').filter(Boolean);
  const slugWords = steps.at(-1)?.split(/[-_]/).length ?? 0;
  signals['path home'] = Number(isHome);
  signals['path group'] = Number(isGroup);
  signals['path depth'] = scaled(steps.length, 5);
  signals['path words'] = scaled(slugWords, 8);
  signals['path plural'] = Number(slugWords < 4 && /s$/.test(steps.at(-1) ?? ''));
  const types = [...tree.types];
  for (const [name, pattern] of TYPES)
    signals[`type ${name}`] = Number(types.some((type) => pattern.test(type)));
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
  for (const { classes } of tree.boxes) {
    if (classes === '') continue;
    for (let parts = partsNamed(classes); parts !== 0; parts &= parts - 1)
      counts[31 - Math.clz32(parts & -parts)]!++;
  }
  PARTS.forEach(([name], at) => (signals[`part ${name}`] = scaled(counts[at]!, 100)));
}

function labelsOf(paragraphs: Measured[]): Measured[] {
  return paragraphs.filter(({ size }) => size < MAX_LABEL_SIZE).slice(0, MAX_LABELS);
}

export function purchaseButtons({ tree }: Outline): number {
  let count = tree.fields.filter(({ value }) => PURCHASE.test(value)).length;
  for (const { runs } of tree.paragraphs) {
    for (const { box, text } of runs) {
      const isButton =
        box.tag.name === 'button' ||
        box.parent.tag.name === 'button' ||
        (box === box.link && box.classes.length < 200 && /btn|button|cart/.test(box.classes));
      if (isButton && PURCHASE.test(text.trimStart())) count++;
    }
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
  for (const [name, pattern] of LABELS)
    signals[`label ${name}`] = scaled(
      labels.filter(({ text }) => pattern.test(text)).length,
      name === 'count' || name === 'sort' ? 2 : 20,
    );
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

function addText(signals: Signals, page: Outline): void {
  const { stats, shown, content, main, own, inEntries, pointers } = page;
  const size = total(content, 'size');
  const shareOf = (test: (one: Measured) => boolean): number =>
    share(total(content.filter(test), 'size'), size);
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
    'code share': Math.sqrt(shareOf(({ box }) => box.pre !== undefined)),
    'table share': shareOf(({ box }) => box.table !== undefined),
    'body share': shareOf(({ box }) => stats.isIn(box, BODY)),
    'article share': shareOf(({ box }) => stats.isIn(box, ARTICLE)),
    'comment share': shareOf(({ box }) => stats.isIn(box, COMMENTS)),
    'paragraph share': shareOf(({ box }) => box.tag.name === 'p'),
    'cut short': scaled(
      content.filter(({ text }) => text.endsWith('…') || text.endsWith('...') || text.endsWith('…]')).length,
      10,
    ),
  });
}

/** Lists and threads are rows of boxes that look alike. A list's rows each lead to another page. */
function addRepeats(signals: Signals, { tree, content, pointers }: Outline): void {
  const { boxes } = tree;
  const table = (): Float64Array => new Float64Array(boxes.length);
  const [size, count, links, images] = [table(), table(), table(), table()];
  for (const one of content) {
    size[one.box.index]! += one.size;
    count[one.box.index]!++;
  }
  for (const { box } of pointers) links[box.index]!++;
  const [rows, rowSize, linkedRows, linkedSize, pictured] = [table(), table(), table(), table(), table()];
  for (let at = boxes.length - 1; at > 0; at--) {
    const box = boxes[at]!;
    const parent = box.parent.index;
    images[at]! += box.images;
    images[parent]! += images[at]!;
    if (count[at] === 0) continue;
    size[parent]! += size[at]!;
    count[parent]! += count[at]!;
    links[parent]! += links[at]!;
    const isRow = (count[at]! > 1 || images[at]! > 0) && size[at]! < 1000;
    if (!isRow) continue;
    rows[parent]!++;
    rowSize[parent]! += size[at]!;
    if (images[at]! > 0) pictured[parent]!++;
    if (links[at] === 0) continue;
    linkedRows[parent]!++;
    linkedSize[parent]! += size[at]!;
  }
  const most = (values: Float64Array): number => values.reduce((best, value) => Math.max(best, value), 0);
  const inRows = (counts: Float64Array, sizes: Float64Array): number =>
    Math.min(
      1,
      share(
        sizes.reduce((sum, value, at) => sum + (counts[at]! >= 4 ? value : 0), 0),
        size[0]!,
      ),
    );
  signals['rows'] = scaled(most(rows), 40);
  signals['row share'] = inRows(rows, rowSize);
  signals['linked rows'] = scaled(most(linkedRows), 40);
  signals['linked row share'] = inRows(linkedRows, linkedSize);
  signals['pictured rows'] = scaled(most(pictured), 40);
  signals['pictured row share'] = inRows(pictured, rowSize);
}
