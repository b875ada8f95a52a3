/** XPath over the tree of `parseDom`. */
import { html } from 'parse5';
import { messageOf, quote, UsageError } from '../../base/errors.ts';
import { loadLibrary } from '../../base/load.ts';
import { FailureError } from '../../records/failures.ts';
import { spend } from './budget.ts';
import { childrenOf, Element, isElement, isText, type Node, type ParentNode } from './nodes.ts';

/** What we use of fontoxpath. Its own types would bring in a browser's globals, which differ from Node's. */
interface Fonto {
  evaluateXPath: { ALL_RESULTS_TYPE: number } & ((
    path: string,
    node: View,
    facade: object,
    variables: null,
    type: number,
    options: object,
  ) => unknown[]);
  registerXQueryModule(source: string): void;
}

/** A node as the library wants it. It has no namespace, so that `//svg` works as `//div` does. */
class View {
  readonly namespaceURI = null;
  readonly prefix = null;
  readonly localName: string;
  private kids?: View[];
  private attributeViews?: View[];

  constructor(
    readonly nodeType: number,
    readonly nodeName: string,
    readonly parent: View | null,
    readonly index: number,
    readonly source: Node | string,
  ) {
    this.localName = nodeName;
  }

  get name(): string {
    return this.nodeName;
  }

  get value(): string {
    return typeof this.source === 'string' ? this.source : '';
  }

  get children(): View[] {
    return (this.kids ??= (typeof this.source === 'string' ? [] : childrenOf(this.source))
      .filter(({ nodeName }) => nodeName !== '#documentType')
      .map((node, index) => {
        if (isElement(node)) return new View(ELEMENT, node.tagName.toLowerCase(), this, index, node);
        const [type, text] = isText(node) ? [TEXT, node.value] : [COMMENT, (node as { data: string }).data];
        return new View(type, node.nodeName, this, index, text);
      }));
  }

  get attributes(): View[] {
    return (this.attributeViews ??= (this.source as Element).attrs.map(
      ({ name, value }) => new View(ATTRIBUTE, name.toLowerCase(), this, NaN, value),
    ));
  }
}
const [ELEMENT, ATTRIBUTE, TEXT, COMMENT, DOCUMENT] = [1, 2, 3, 8, 9];

function stepTo(view: View | null | undefined): View | null {
  spend(20);
  return view ?? null;
}

const FACADE = {
  getAllAttributes: (view: View) => (view.nodeType === ELEMENT ? view.attributes : []),
  getAttribute: ({ source }: View, name: string) =>
    (typeof source !== 'string' && isElement(source) ? source.attribute(name) : null) ?? null,
  getChildNodes: (view: View) => (spend(view.children.length), view.children),
  getData: (view: View) => (spend(view.value.length), view.value),
  getFirstChild: (view: View) => stepTo(view.children[0]),
  getLastChild: (view: View) => stepTo(view.children.at(-1)),
  getNextSibling: (view: View) => stepTo(view.parent?.children[view.index + 1]),
  getPreviousSibling: (view: View) => stepTo(view.parent?.children[view.index - 1]),
  getParentNode: (view: View) => stepTo(view.parent),
};

const views = new WeakMap<Node, View>();

function viewOf(node: ParentNode): View {
  if (!isElement(node))
    return views.getOrInsertComputed(node, () => new View(DOCUMENT, '#document', null, 0, node));
  if (!views.has(node)) {
    for (const view of viewOf(node.parentNode!).children)
      if (typeof view.source !== 'string') views.set(view.source, view);
  }
  return views.get(node)!;
}

/**
 * The library is XPath 3.1, where `contains(text(), 'a')` is an error in an element with two texts. Browsers and lxml
 * take the first, so these functions are replaced by ones that do. Each has the types of its arguments.
 */
const FIRST_ITEM = {
  ...Object.fromEntries(
    ['contains', 'starts-with', 'ends-with', 'substring-before', 'substring-after'].map((name) => [
      name,
      ['ss'],
    ]),
  ),
  ...Object.fromEntries(
    ['normalize-space', 'string', 'string-length', 'lower-case', 'upper-case'].map((name) => [name, ['s']]),
  ),
  number: ['n'],
  translate: ['sss'],
  substring: ['sn', 'snn'],
  concat: ['ss', 'sss', 'ssss', 'sssss'],
} as Record<string, string[]>;
/** Scrapy's own function, which its users' paths have. */
const HAS_CLASS = `declare %public function first:has-class($node, $name) {
  contains(concat(' ', normalize-space(string($node/@class)), ' '), concat(' ', $name, ' ')) };`;
/** A declared function cannot see the context node, so each call is given it. */
const HAS_CLASS_CALL = /"[^"]*"|'[^']*'|(has-class\()/g;
const NAMESPACE = 'urn:crawlpipe:first-item';

let loaded: Fonto | undefined;

function library(): Fonto {
  if (loaded) return loaded;
  loaded = loadLibrary<Fonto>('fontoxpath');
  const declarations = Object.entries(FIRST_ITEM).flatMap(([name, signatures]) =>
    signatures.map((types) => {
      const parameters = [...types].map((_, at) => `$a${at}`);
      const values = [...types].map((type, at) => `${type === 's' ? 'string' : 'number'}($a${at}[1])`);
      return `declare %public function first:${name}(${parameters.join()}) { ${name}(${values.join()}) };`;
    }),
  );
  loaded.registerXQueryModule(
    `module namespace first = "${NAMESPACE}"; ${declarations.join(' ')} ${HAS_CLASS}`,
  );
  return loaded;
}

const OPTIONS = {
  namespaceResolver: () => null,
  moduleImports: { first: NAMESPACE },
  functionNameResolver(
    { prefix, localName }: { prefix: string; localName: string },
    arity: number,
  ): object | null {
    const isReplaced =
      localName === 'has-class' ||
      (Object.hasOwn(FIRST_ITEM, localName) && FIRST_ITEM[localName]!.some(({ length }) => length === arity));
    return prefix
      ? null
      : { namespaceURI: isReplaced ? NAMESPACE : 'http://www.w3.org/2005/xpath-functions', localName };
  },
};

/** No CSS begins as a path, a bracket, a function, an attribute or an axis does. */
export const isXPath = (text: string): boolean =>
  /^(?:\.{0,2}\/|[a-z-]*\(|@|(?:ancestor|descendant|following|preceding|parent|self)[a-z-]*::)/.test(text);

const COMPARISON_WITH_NUMBER = /"[^"]*"|'[^']*'|(?<![:=<>!]|position\(\) ?)([<>!]?=|[<>])(?=\s*-?\.?\d)/g;

/** In a browser, `td > 5` is false for a cell that is no number. In XPath 3.1 it is an error, unless `number` reads it. */
const withLenientNumbers = (path: string): string =>
  path.replace(COMPARISON_WITH_NUMBER, (whole, operator?: string) =>
    operator ? ` ! number(.) ${operator}` : whole,
  );

/** The name of an element that stands for an attribute, a text or a computed value. Its parent is the element that has it. */
export const VALUE = '#value';

/** Throws a UsageError for a mistake. */
export function compileXPath(path: string): (root: ParentNode) => Element[] {
  const { evaluateXPath } = library();
  const lenient = withLenientNumbers(path).replace(HAS_CLASS_CALL, (whole, call?: string) =>
    call ? `${call}., ` : whole,
  );
  const evaluate = (view: View): unknown[] =>
    evaluateXPath(lenient, view, FACADE, null, evaluateXPath.ALL_RESULTS_TYPE, OPTIONS);
  const reasonOf = (error: unknown): string =>
    /\b[A-Z]{4}\d{4}\b.*/.exec(messageOf(error))?.[0].slice(0, 120) ?? messageOf(error);
  try {
    evaluate(new View(DOCUMENT, '#document', null, 0, ''));
  } catch (error) {
    // Errors of other kinds depend on the page.
    if (/XPST/.test(messageOf(error)))
      throw new UsageError(`invalid XPath ${quote(path)}: ${reasonOf(error)}`);
  }
  return (root) => {
    try {
      return evaluate(viewOf(root)).flatMap((result) => elementFor(result, root));
    } catch (error) {
      throw error instanceof FailureError
        ? error
        : new FailureError('selector_failed', `${quote(path)}: ${reasonOf(error)}`);
    }
  };
}

function elementFor(result: unknown, root: ParentNode): Element | [] {
  if (result instanceof View && typeof result.source !== 'string')
    return isElement(result.source) ? result.source : [];
  const value = result instanceof View ? result.value : String(result);
  // The white space between two tags is no value.
  if (result instanceof View && result.nodeType === TEXT && value.trim() === '') return [];
  const element = new Element(VALUE, html.NS.HTML, []);
  element.parentNode = result instanceof View ? (result.parent!.source as ParentNode) : root;
  element.childNodes = [{ nodeName: '#text', value, parentNode: element }];
  return element;
}
