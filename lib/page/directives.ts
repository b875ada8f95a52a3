/** What a page asks of crawlers, in `<meta name=robots>` and in `X-Robots-Tag`. */
import type { Page } from './page.ts';

const DIRECTIVES = {
  nofollow: /(?:^|[\s,])(?<!: )(?:nofollow|none)(?:[\s,]|$)/i,
  noindex: /(?:^|[\s,])(?<!: )(?:noindex|none)(?:[\s,]|$)/i,
};

export function hasDirective(page: Page, directive: keyof typeof DIRECTIVES): boolean {
  // A header that names another crawler, as in `otherbot: nofollow`, is not for us.
  const header = [page.record.headers?.['x-robots-tag'] ?? []]
    .flat()
    .filter((value) => !/^\s*(?!max-|unavailable_after)[\w-]+\s*:/.test(value));
  return DIRECTIVES[directive].test([page.kind === 'html' ? page.scan().robots : '', ...header].join(','));
}
