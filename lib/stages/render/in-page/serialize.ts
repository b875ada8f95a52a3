/** The page as HTML that says what a reader sees: shadow roots are in their hosts, and what is not shown is `hidden`. */

const VOID = new Set('area base br col embed hr img input link meta param source track wbr'.split(' '));
/** Their content is not escaped, and they are not shown anyway. */
const VERBATIM = new Set('iframe noembed noframes noscript script style template xmp'.split(' '));
/** Whether these are shown says nothing about their text. */
const NEVER_MARKED = new Set(
  'html head body title meta link base area option optgroup source track'.split(' '),
);
/** A parser drops the first line break in these. */
const DROPS_NEWLINE = new Set(['listing', 'pre', 'textarea']);
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

const escapeText = (text: string): string => text.replace(/[&<>]/g, (sign) => ENTITIES[sign]!);
const escapeValue = (text: string): string => text.replace(/[&<>"]/g, (sign) => ENTITIES[sign]!);

/** `extraHead` goes at the start of `head`. */
export function serialize(extraHead: string): string {
  let visibleElements = 0;

  function childrenOf(element: Element): Iterable<Node> {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length > 0
      ? assigned
      : Reflect.get(Node.prototype, 'childNodes', element.shadowRoot ?? element);
  }

  function htmlOf(node: Node, isInHidden: boolean): string {
    if (node.nodeType === Node.TEXT_NODE) return escapeText(node.nodeValue!);
    if (node.nodeType !== Node.ELEMENT_NODE) return '';
    const element = node as Element;
    // A form's fields hide its properties, so a field named "attributes" would be taken for them.
    const name = Reflect.get(Element.prototype, 'localName', element);
    if (VERBATIM.has(name)) return element.outerHTML;

    const style = isInHidden || NEVER_MARKED.has(name) ? undefined : getComputedStyle(element);
    const isUndisplayed = style?.display === 'none';
    const isInvisible = style !== undefined && style.visibility !== 'visible';
    const visibleBefore = visibleElements;
    let content = name === 'head' ? extraHead : '';
    for (const child of childrenOf(element))
      content += htmlOf(child, isInHidden || isUndisplayed || name === 'head');
    // Unlike `display`, `visibility` can be undone further in.
    const isHidden = isUndisplayed || (isInvisible && visibleElements === visibleBefore);
    if (style && !isHidden) visibleElements++;

    let tag = `<${name}`;
    for (const { name, value } of Reflect.get(Element.prototype, 'attributes', element))
      if (name !== 'hidden' || !style) tag += ` ${name}="${escapeValue(value)}"`;
    if (isHidden) tag += ' hidden=""';
    if (VOID.has(name)) return `${tag}>`;
    return `${tag}>${DROPS_NEWLINE.has(name) && content[0] === '\n' ? '\n' : ''}${content}</${name}>`;
  }

  return `${document.doctype ? '<!DOCTYPE html>' : ''}${htmlOf(document.documentElement, false)}`;
}

export function tagWith(name: string, attributes: Record<string, string>): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeValue(value)}"`);
  return `<${name}${pairs.join('')}>`;
}
