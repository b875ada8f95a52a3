/** The four `:nth-` pseudo-classes. css-select counts an element's siblings anew for each, which is slow in a long list. */
import { compile, parse } from 'nth-check';
import { isElement, type Element, type ParentNode } from './nodes.ts';

const checks = new Map<string, (index: number) => boolean>();
/** For each way to count, the places of the children of the parents met so far. */
const known = new Map<unknown, Map<Element, number>>();

/** The places hold only while their tree stays the same. */
export const forgetPlaces = (): void => known.clear();

function nthPseudo({ isFromEnd = false, isOfType = false }) {
  function notePlaces({ childNodes }: ParentNode, places: Map<Element, number>): void {
    const counts = new Map<string, number>();
    for (const child of (isFromEnd ? childNodes.toReversed() : childNodes).filter(isElement)) {
      const kind = isOfType ? child.tagName : '';
      const place = counts.get(kind) ?? 0;
      places.set(child, place);
      counts.set(kind, place + 1);
    }
  }

  return (element: Element, formula?: string | null): boolean => {
    let places = known.get(notePlaces);
    if (!places) known.set(notePlaces, (places = new Map<Element, number>()));
    if (!places.has(element)) notePlaces(element.parentNode!, places);
    if (!checks.has(formula!)) checks.set(formula!, compile(parse(formula!)));
    return checks.get(formula!)!(places.get(element)!);
  };
}

export const nthPseudos = {
  'nth-child': nthPseudo({}),
  'nth-last-child': nthPseudo({ isFromEnd: true }),
  'nth-of-type': nthPseudo({ isOfType: true }),
  'nth-last-of-type': nthPseudo({ isFromEnd: true, isOfType: true }),
};
