/**
 * The buttons and postback links that a spec names, as links. Hidden fields differ at each visit, so a request's key
 * is made of what was pressed, and on which page; in a pager, of the number of the page that it leads to.
 */
import { hash } from 'node:crypto';
import type { Document, Element } from '../../html/dom/nodes.ts';
import { compileSelector, selectAll, textOf } from '../../html/dom/select.ts';
import type { Page } from '../../page/page.ts';
import { requestKey, requestOf, type PagerPlace } from '../../records/request.ts';
import { kindOfAnchorText } from '../../url/action-words.ts';
import { urlKey } from '../../url/key.ts';
import { defaultPress, entriesOf, pairsOf, pressFinder, refuse, type Press, type Values } from './fill.ts';
import { formsOf, outward, type Form } from './form.ts';
import { MAX_ID_LENGTH, Rows, TOKEN_NAME } from './rows.ts';
import { submissionOf, trailOf, type Submission } from './submit.ts';

const PRESSABLE = compileSelector('a, button, input');
/** What ASP.NET's grids do besides showing. */
const CHANGING_COMMAND = /^(?:Delete|Update|Insert|Edit|New|Cancel)\$/;
const BACK = /^(?:[<«‹←|\s]+|.{0,4}(?:prev(?:ious)?|first|back|zurück|précédent|anterior)\b.*)$/i;
const LAST = /^(?:>\||.{0,4}(?:last|letzte|dernière|última?)\b.*)$/i;
const FORWARD = /^[>»›→\s]+$|next|more|weiter|nächste|suivant|siguiente/i;
const ELLIPSIS = /^(?:\.\.\.|…)$/;

const digestOf = (value: unknown): string => hash('sha256', JSON.stringify(value)).slice(0, 16);

export class PageForms {
  private found?: { forms: Form[]; pressOn: (element: Element) => Press | undefined };
  private readonly place: PagerPlace | undefined;
  private digest?: string;
  private rows?: Rows;

  /** `contents` gives what the spec takes from the page, by which one page of a list is told from another. */
  constructor(
    private readonly page: Page,
    private readonly tree: Document,
    private readonly contents: () => unknown,
  ) {
    this.place = requestOf(page.record)?.pager;
  }

  /** Whether "next" gave the same page again, as it may on the last. Throws if the pager has lost its place. */
  isPastEnd(): boolean {
    const { place } = this;
    if (!place || (this.contentDigest !== place.previous && this.contentDigest !== place.first)) return false;
    if (place.is_relative && this.contentDigest === place.previous) return true;
    return refuse(`asked for page ${place.page} of a list, the site gave an earlier one`);
  }

  /** What a click on the element sends. A form stands for its first button. */
  press(element: Element): Press | undefined {
    if (!this.found) {
      const forms = /<form[\s>]/i.test(this.page.html) ? formsOf(this.tree) : [];
      this.found = { forms, pressOn: forms.length > 0 ? pressFinder(forms) : () => undefined };
    }
    const form = element.tagName === 'form' && this.found.forms.find((one) => one.element === element);
    const press = form ? defaultPress(form) : this.found.pressOn(element);
    if (!press || form) return press;
    // A selector for a table's links also takes in its "Delete".
    const kind = kindOfAnchorText(labelOf(element));
    return (kind && kind !== 'noun') || CHANGING_COMMAND.test(press.postback?.argument ?? '')
      ? undefined
      : press;
  }

  /** A button is pressed only if it is named, and never because it lies in something that is. */
  follow(elements: Element[], values: Values): [Element, Submission][] {
    return elements.flatMap((element): [Element, Submission][] => {
      const press = this.press(element);
      return press ? [[element, this.submit(press, values)]] : [];
    });
  }

  /** The later pages that these elements lead to. One that is no button or link stands for the pager's within it. */
  next(elements: Element[]): [Element, Submission][] {
    const buttons = elements.flatMap((element) => {
      const press = this.press(element);
      if (press) return [{ element, press, isNamed: true }];
      const inside = this.found!.forms.length > 0 ? selectAll(PRESSABLE, element) : [];
      return inside.flatMap((element) => {
        const press = this.press(element);
        return press ? [{ element, press, isNamed: false }] : [];
      });
    });
    if (buttons.length === 0) return [];
    const {
      page: current = 1,
      first = this.contentDigest,
      list = digestOf(this.identity),
    } = this.place ?? {};
    const later = new Map<number, [Element, Submission]>();
    let highest: number | undefined;
    for (const { element, press, isNamed } of buttons) {
      const [label, argument] = [labelOf(element), press.postback?.argument ?? ''];
      const stated = /^Page\$(\d+)$/.exec(argument)?.[1] ?? /^\[?(\d+)\]?$/.exec(label)?.[1];
      let page = Number(stated);
      if (stated) highest = Math.max(highest ?? current, page);
      else if (ELLIPSIS.test(label)) page = highest === undefined ? 0 : highest + 1;
      else if (/^Page\$(?:First|Prev|Last)$/.test(argument) || BACK.test(label) || LAST.test(label)) continue;
      else if (isNamed || argument === 'Page$Next' || FORWARD.test(label)) page = current + 1;
      else continue;
      if (page <= current || later.has(page)) continue;
      const pager = { list, page, is_relative: !stated || undefined, first, previous: this.contentDigest };
      later.set(page, [element, this.submit(press, undefined, pager)]);
    }
    return [...later.values()];
  }

  private get contentDigest(): string {
    return (this.digest ??= digestOf(this.contents()));
  }

  private get identity(): string {
    return urlKey(this.page.record.url ?? '') + requestKey(this.page.record);
  }

  private submit(press: Press, values?: Values, pager?: PagerPlace): Submission {
    const entries = entriesOf(press, values);
    const { url, request } = submissionOf(this.page, press, entries);
    if (!request) return { url };
    const chosen = pairsOf(entries.filter(({ isPagesOwn }) => !isPagesOwn));
    const mark = pager ? {} : (this.rows ??= new Rows(this.page, this.tree, this.found!.forms)).markOf(press);
    // The rows of a list move, so a row's key must not depend on its place.
    const pressed = mark.row
      ? [mark.row, [...(values ?? [])]]
      : [press.form.index, chosen, ...idsIn(entries)];
    const key = pager ? `${pager.list}/${pager.page}` : digestOf([this.identity, ...pressed]);
    return {
      url,
      request: { ...request, repeatable: true, key, pager, trail: trailOf(this.page, press, entries, mark) },
    };
  }
}

/** A form may name its item in a hidden field. Tokens and saved state are long, or named as such. */
function idsIn(entries: ReturnType<typeof entriesOf>): string[] {
  return entries
    .filter(({ name, value }) => value.length <= MAX_ID_LENGTH && !TOKEN_NAME.test(name))
    .map(({ value }) => value);
}

/** The buttons of a list all read alike, so it is their rows that tell one page from the next. */
export function rowAround(element: Element): Element {
  return outward(element).find(({ tagName }) => tagName === 'tr' || tagName === 'li') ?? element;
}

export function labelOf(element: Element): string {
  const stated = ['value', 'alt', 'aria-label', 'title'].map((name) => element.attribute(name)).find(Boolean);
  return ((element.tagName === 'form' ? '' : textOf(element)) || stated || '').trim();
}
