/** Runs in each page before the page's own scripts. The build makes dist/in-page.js of it. */
import { Activity, spyOn } from './activity.ts';
import { serialize, tagWith } from './serialize.ts';
import { Clicker, findAll, Scroller } from './steps.ts';
import { AGENT_NAME, type Progress, type Snapshot, type Turn } from './types.ts';

function startAgent(): (turn: Turn) => Promise<Progress> {
  const activity = new Activity();
  const [clicker, scroller] = [new Clicker(), new Scroller()];
  const folder = folderOf(location.href);
  let leavesFor: string | undefined;
  let exception: string | undefined;

  spyOn(Element.prototype, 'attachShadow', (root) => activity.watch(root as ShadowRoot));
  addEventListener('error', ({ message }) => (exception ??= message));
  // These would run, and could spin, while the tab already belongs to the next page.
  for (const type of ['beforeunload', 'pagehide', 'unload', 'visibilitychange'])
    addEventListener(type, (event) => event.stopImmediatePropagation(), true);
  // The page stays, and the place that it wanted to go to becomes one of its links, unless a form is sent there.
  navigation.addEventListener('navigate', (event) => {
    const { destination, sourceElement, navigationType } = event;
    if (destination.sameDocument) return;
    event.preventDefault();
    if (!sourceElement && navigationType !== 'reload' && /^https?:/.test(destination.url))
      leavesFor ??= destination.url;
  });

  function snapshot(): Snapshot {
    // A script may have changed the address against which the links are resolved.
    const hasMoved = folderOf(location.href) !== folder && !document.querySelector('base[href]');
    const html = serialize(
      (hasMoved ? tagWith('base', { href: location.href }) : '') +
        (leavesFor ? tagWith('meta', { 'http-equiv': 'refresh', content: `0; url=${leavesFor}` }) : ''),
    );
    localStorage.clear();
    sessionStorage.clear();
    window.name = '';
    return { html, leavesFor, exception, isClean: !activity.hasLeftTraces };
  }

  return async (turn) => {
    for (const option of ['wait', 'click'] as const)
      if (turn[option] !== undefined && !isSelector(turn[option])) return { state: 'bad_selector', option };
    const state = scroller.move() ? 'scrolling' : turn.mayWait && activity.needsDrawing ? 'busy' : undefined;
    if (state === 'scrolling') activity.wake();
    if (state) return activity.draw().then(() => ({ state }));
    if (turn.mayWait && activity.isWorking()) return { state: 'working' };
    if (turn.mayWait && activity.isBusy()) return { state: 'busy' };
    if (turn.wait !== undefined && findAll(turn.wait).length === 0) return { state: 'waiting' };
    const step = (turn.click !== undefined && clicker.next(turn.click)) || (turn.scroll && scroller.next());
    if (!step || !turn.mayStep) return { state: 'done', snapshot: snapshot(), hasMore: Boolean(step) };
    step();
    activity.wake();
    return { state: 'stepped' };
  };
}

const folderOf = (url: string): string | undefined => URL.parse('.', url)?.href;

function isSelector(text: string): boolean {
  try {
    new DocumentFragment().querySelector(text);
    return true;
  } catch {
    return false;
  }
}

window.open = () => null;
// The tab's history has other pages in it.
window.close = history.back = history.forward = history.go = () => {};
// No form is sent, and the attempt would stop the parser in the middle of the page.
HTMLFormElement.prototype.submit = () => {};
if (window === top && location.protocol !== 'about:')
  Object.defineProperty(window, AGENT_NAME, { value: startAgent() });
