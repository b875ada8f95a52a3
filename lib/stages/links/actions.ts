/** Tells which of a page's links act or show another view. In doubt a link is kept, since it may be an article. */
import type { Scan, ScannedLink } from '../../html/scan/scan.ts';
import { kindOfAnchorText, kindOfName, squeezed, type WordKind } from '../../url/action-words.ts';
import {
  actionShapeOf,
  isArticleName,
  isViewParameter,
  namesWriting,
  parametersOf,
  segmentsOf,
  type ActionShape,
} from '../../url/actions.ts';
import type { Page } from '../../page/page.ts';

/** No control has more to say. */
const MAX_CONTROL_LENGTH = 40;
/** One word on this many links of a page is a control on each of its items. */
const MIN_REPEATS = 3;
const MIN_CHAPTERS = 1;
const PAGER = /^(?:page|paged|pg|start|offset|from|skip|after|before|cursor)$/;
/** Behind an icon, these act. `report` or `history` may as well be content. */
const REACTION = /^(?:vote|like|flag|favou?rite|bookmark|follow|subscribe)\b/;
const ACTING_REL = /(?:^|\s)(?:edit|edit-form|version-history|trackback|pingback|logout)(?:\s|$)/i;

/** What can be told of a link without its page. */
export interface Address {
  url: string;
  shape: ActionShape | undefined;
  isNamed: boolean;
}

export class ActionJudge {
  private repeats?: Map<string, Set<string>>;
  private editable?: Set<string>;
  private chapters?: number;
  private ownSubject?: string;

  constructor(
    private readonly page: Page,
    private readonly scan: Scan,
  ) {}

  /** Whether an action ends the session, so that no other link to its URL may be followed either. */
  logsOut(link: ScannedLink, url: string): boolean {
    // A control that works by script may point to the home page.
    return this.kindOfAnchor(link) === 'logout' && url !== new URL('/', url).href;
  }

  isAction(link: ScannedLink, { url, shape, isNamed }: Address): boolean {
    if (link.role === 'sender' || (link.rel !== '' && ACTING_REL.test(link.rel))) return true;
    if (isNamed && !shape) return false;
    if (shape?.is === 'action') return !this.isOwnPager(new URL(url), shape.mark);
    if (link.rel !== '' && /\b(?:next|prev)\b/i.test(link.rel)) return false;
    if (shape?.is === 'view' && this.showsThisPage(new URL(url))) return true;
    const said = this.kindOfAnchor(link);
    if (shape?.is === 'word' && this.isControl(link, said, shape)) return true;
    if (said === undefined || said === 'noun') return false;
    return !isNamed && (said !== 'verb' || (/\?.*\d/.test(url) && this.isRepeated(link)));
  }

  private anchorOf({ start, end, label }: ScannedLink): string {
    const text = this.scan.text.slice(start, Math.min(end, start + MAX_CONTROL_LENGTH));
    return text.trim() || label.slice(0, MAX_CONTROL_LENGTH);
  }

  private kindOfAnchor(link: ScannedLink): WordKind | undefined {
    return kindOfAnchorText(this.anchorOf(link));
  }

  /** For a path that has an action's word among its segments. */
  private isControl(
    link: ScannedLink,
    said: WordKind | undefined,
    { kind, mark, rest, hasId }: ActionShape & { is: 'word' },
  ): boolean {
    const anchor = this.anchorOf(link);
    const isIcon = !/\p{L}/u.test(anchor);
    const beginsWithWord = anchor.split(' ').length <= 3 && kindOfName(anchor.split(' ')[0]!) !== undefined;
    if (said === 'phrase') return true;
    if (!said && !isIcon && !beginsWithWord && link.role !== 'button') return false;
    const own = segmentsOf(URL.parse(this.page.url) ?? new URL('file:'));
    const isOfThisPage = rest.length > 0 && rest.at(-1) === own.at(-1) && (hasId || !this.hasChapters(own));
    if (kind !== 'noun')
      return hasId || isOfThisPage || (kind === 'phrase' && rest.length > 0) || this.isRepeated(link);
    if (!hasId && !isOfThisPage) return false;
    if (!/[\p{L}\d]/u.test(anchor) && REACTION.test(mark)) return true;
    // A club's /about/history is a page. A wiki's has an /about/edit beside it.
    if (link.role === 'button' || this.isEditable(rest)) return true;
    const isHistory = /^(?:hist|info|cronologia|истор|历史|changes|report|source)/i.test(squeezed(anchor));
    return (
      !isIcon && !isHistory && (isOfThisPage ? hasId || isArticleName(own.at(-1)) : this.isRepeated(link))
    );
  }

  /** Whether the page is a table of contents, in which Delete or Export is one chapter among others. */
  private hasChapters(own: string[]): boolean {
    this.chapters ??= new Set(
      this.scan.links.flatMap(({ href }) => {
        const url = URL.parse(href, this.page.baseUrl);
        const path = url ? segmentsOf(url) : [];
        const name = path.pop() ?? '';
        return path.join() === own.join() && /\p{L}/u.test(name) && !actionShapeOf(url!) ? name : [];
      }),
    ).size;
    return this.chapters >= MIN_CHAPTERS;
  }

  private isRepeated(link: ScannedLink): boolean {
    if (!this.repeats) {
      this.repeats = new Map();
      for (const other of this.scan.links)
        this.repeats.getOrInsertComputed(this.anchorOf(other), () => new Set()).add(other.href);
    }
    const anchor = this.anchorOf(link);
    return /\p{L}/u.test(anchor) && this.repeats.get(anchor)!.size >= MIN_REPEATS;
  }

  private isEditable(path: string[]): boolean {
    this.editable ??= new Set(
      this.scan.links.flatMap(({ href }) => {
        const url = href.includes('edit') && URL.parse(href, this.page.baseUrl);
        const shape = url ? actionShapeOf(url) : undefined;
        return shape?.is === 'word' && shape.kind === 'verb' ? shape.rest.join('/') : [];
      }),
    );
    return this.editable.has(path.join('/'));
  }

  /** A link to another page of a list may carry the list's order along, and is no other view for that. */
  private showsThisPage(url: URL): boolean {
    const own = URL.parse(this.page.url);
    if (own?.pathname !== url.pathname) return false;
    this.ownSubject ??= subjectOf(own);
    return subjectOf(url) === this.ownSubject;
  }

  /** Who asks for a history or a printed list means all of its pages. */
  private isOwnPager(url: URL, mark: string): boolean {
    return (
      this.page.record.url?.includes(mark) === true && parametersOf(url).some(({ name }) => PAGER.test(name))
    );
  }
}

/** The parameters that choose what a page shows. */
function subjectOf(url: URL): string {
  const isFirstPage = (name: string, value: string): boolean => PAGER.test(name) && /^[01]?$/.test(value);
  return parametersOf(url)
    .filter((parameter) => !isViewParameter(parameter) && !isFirstPage(parameter.name, parameter.value))
    .map(({ name, value }) => `${name}=${value}`)
    .sort()
    .join('&');
}

/** Whether an anchor such as "Add to cart" may be the title of what the address names. */
export function isNamedForAnchor(url: URL): boolean {
  const isStatic = url.search === '' && /\/(?!(?:log|sign)[-_]?out\.)[^/]*\.html?$/i.test(url.pathname);
  return isStatic || namesWriting(url) || /^\?(?:p|page_id)=\d+$/.test(url.search);
}
