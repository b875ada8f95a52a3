/** What a reader does to make a page show more: clicking and scrolling. */

/** The document and the open shadow roots in it. */
function rootsOf(root: Document | ShadowRoot = document): (Document | ShadowRoot)[] {
  const inner = [...root.querySelectorAll('*')].flatMap(({ shadowRoot }) =>
    shadowRoot ? rootsOf(shadowRoot) : [],
  );
  return [root, ...inner];
}

export function findAll(selector: string): Element[] {
  return rootsOf().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** A measure of how much the page holds. */
function size(): number {
  const texts = rootsOf().map((root) => (root instanceof Document ? root.body : root)?.textContent ?? '');
  return texts.join('').length + findAll('*').length;
}

export class Clicker {
  private readonly clicked = new Set<Element>();
  /** Clicking these brings nothing more. */
  private readonly spent = new Set<Element>();
  private last?: { element: Element; sizeBefore: number; isRepeat: boolean };
  private idleClicks = 0;

  /** The next click, if there is one to make: each match once, and again for as long as that adds to the page. */
  next(selector: string): (() => void) | undefined {
    const [{ last }, now] = [this, size()];
    this.last = undefined;
    if (last && now <= last.sizeBefore) {
      this.spent.add(last.element);
      // It was a switch, and the second click took away what the first had brought.
      if (last.isRepeat && now < last.sizeBefore && isUsable(last.element)) return () => click(last.element);
    }
    // A page that draws its button anew each time would otherwise never run out of them.
    if (last) this.idleClicks = now <= last.sizeBefore && !last.element.isConnected ? this.idleClicks + 1 : 0;
    if (this.idleClicks > 1) return undefined;
    const matches = findAll(selector).filter((element) => !this.spent.has(element) && isUsable(element));
    const element = matches.find((match) => !this.clicked.has(match)) ?? matches[0];
    if (!element) return undefined;
    return () => {
      this.last = { element, sizeBefore: now, isRepeat: this.clicked.has(element) };
      this.clicked.add(element);
      click(element);
    };
  }
}

function isUsable(element: Element): boolean {
  const isOver = element.matches(
    ':disabled, [aria-disabled=true], [aria-expanded=true], details[open] > summary',
  );
  return !isOver && element.checkVisibility({ visibilityProperty: true });
}

function click(element: Element): void {
  const press = { bubbles: true, cancelable: true, composed: true, view: window };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
    element.dispatchEvent(new PointerEvent(type, press));
}

export class Scroller {
  private sizeBefore = -1;
  private stops: [pane: Element, top: number][] = [];

  /** The next scroll to the end, if the page has grown since the last. `move` carries it out. */
  next(): (() => void) | undefined {
    const now = size();
    if (now <= this.sizeBefore) return undefined;
    return () => {
      this.sizeBefore = now;
      this.stops = findAll('*').filter(isScrollable).slice(0, MAX_PANES).flatMap(stopsOf);
    };
  }

  /** Goes on by about a screen, so that all of the page comes into view. False once it is at the end. */
  move(): boolean {
    const [pane, top] = this.stops.shift() ?? [];
    pane?.scrollTo({ top, behavior: 'instant' });
    return pane !== undefined;
  }
}

function stopsOf(pane: Element): [Element, number][] {
  const [from, to] = [pane.scrollTop, pane.scrollHeight - pane.clientHeight];
  const length = Math.min(Math.ceil((to - from) / pane.clientHeight), MAX_STOPS);
  return Array.from({ length }, (_, stop) => [pane, from + ((to - from) * (stop + 1)) / length]);
}

const MAX_PANES = 4;
const MAX_STOPS = 25;
/** A lower pane is a menu or a box of code. */
const MIN_PANE_HEIGHT = 100;

function isScrollable(element: Element): boolean {
  if (element.clientHeight < MIN_PANE_HEIGHT || element.scrollHeight <= element.clientHeight) return false;
  return element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflowY);
}
