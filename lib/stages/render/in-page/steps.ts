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

  /** The next scroll to the end, if the page has grown since the last. It draws on the way, a screen at a time. */
  next(draw: () => Promise<void>): (() => Promise<void>) | undefined {
    const now = size();
    if (now <= this.sizeBefore) return undefined;
    return async () => {
      this.sizeBefore = now;
      for (const pane of findAll('*').filter(isScrollable)) {
        const [from, to] = [pane.scrollTop, pane.scrollHeight - pane.clientHeight];
        const stops = Math.min(Math.ceil((to - from) / pane.clientHeight), MAX_STOPS);
        for (let stop = 1; stop <= stops; stop++) {
          pane.scrollTo({ top: from + ((to - from) * stop) / stops, behavior: 'instant' });
          await draw();
        }
      }
    };
  }
}

const MAX_STOPS = 50;
/** A lower pane is a menu or a box of code. */
const MIN_PANE_HEIGHT = 100;

function isScrollable(element: Element): boolean {
  if (element.clientHeight < MIN_PANE_HEIGHT || element.scrollHeight <= element.clientHeight) return false;
  return element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflowY);
}
