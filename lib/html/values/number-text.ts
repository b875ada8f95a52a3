/** An element's text for `::number`, with what only its markup says about a price. */
import { isElement, isText, type Element } from '../dom/nodes.ts';
import { textWith } from '../dom/select.ts';

/** These stand before digits that have an element to themselves, and before those that are plainly set apart. */
const [OWN, APART] = ['\ufdd0', '\ufdd1'];
const AFTER_DIGITS = /(?<=\d)(?:\ufdd0|\s?\ufdd1)(\d+)/g;

function markedDigits(element: Element): string | undefined {
  const [only, other] = element.childNodes;
  const digits = only && !other && isText(only) ? /^\s*(\d{1,3})\s*$/.exec(only.value)?.[1] : undefined;
  if (digits === undefined) return undefined;
  const { tagName, parentNode } = element;
  // Raised digits in a link are the mark of a note.
  if (tagName === 'sup')
    return isElement(parentNode) && parentNode.attribute('href')?.[0] === '#' ? undefined : APART + digits;
  if (digits.length !== 2) return undefined;
  if (/cents|fraction|decimal/i.test(element.attribute('class') ?? '')) return APART + digits;
  return (only as { value: string }).value.replace(digits, OWN + digits);
}

/** An old price is struck out, and shops say it again for screen readers. */
const isAside = (element: Element): boolean =>
  /^(?:del|s|strike)$/.test(element.tagName) || /screen-reader-text/.test(element.attribute('class') ?? '');

/** `$19<sup>99</sup>` gives `$19⁹⁹`, where the plain text would read as 1999. */
export function numberTextOf(element: Element): string {
  const current = textWith(element, (child) => (isAside(child) ? ' ' : markedDigits(child)));
  return (/\p{Nd}/u.test(current) ? current : textWith(element, markedDigits))
    .replace(AFTER_DIGITS, (_, digits: string) =>
      digits.replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)]!),
    )
    .replace(/[\ufdd0\ufdd1]/g, '');
}
