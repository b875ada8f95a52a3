/** The tree that a browser builds from a page. Its libraries are slow to load: reach it by `await import`. */
import { defaultTreeAdapter } from 'parse5';
import { FailureError } from '../../records/failures.ts';
import { startBudget } from './budget.ts';
import { parseFast, type StopTest } from './fast-path.ts';
import { appendChild, Element, insertText, startTree, type Document } from './nodes.ts';

/** The parser searches the open elements at most tags, so its time grows with the square of the depth. */
const MAX_DEPTH = 1024;

export function parseDom(page: string, isEnough?: StopTest): Document {
  // The standard reads every line break as a line feed.
  const html = page.includes('\r') ? page.replace(/\r\n?/g, '\n') : page;
  // Unclosed formatting elements are copied into each later block, so a small page can ask for a huge tree.
  let elementsLeft = 100_000 + html.length / 3;
  let depth = 0;
  startTree();
  startBudget(html.length);
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    appendChild,
    insertText,
    createElement(name, namespace, attributes) {
      if (--elementsLeft < 0)
        throw new FailureError('too_complex', 'too many formatting elements are left unclosed');
      return new Element(name, namespace, attributes);
    },
    isElementNode: (node) => node instanceof Element,
    onItemPush() {
      if (++depth > MAX_DEPTH)
        throw new FailureError('too_complex', `elements are nested more than ${MAX_DEPTH} deep`);
    },
    onItemPop: () => void depth--,
  };
  return parseFast(html, treeAdapter, isEnough);
}
