/** The links of a rendered page that lead to routes of an application. */
import type { Page } from '../../page/page.ts';
import { withoutFragment } from '../../url/resolve.ts';
import { routeOf } from '../../url/route.ts';

/** An href without its fragment, unless that is a route. */
export function createFragmentTrimmer(page: Page): (href: string) => string {
  if (page.record.rendered !== true) return withoutFragment;
  // In docsify's routes, `?id=` names a heading.
  const hasAnchorsInQuery = page.html.includes('$docsify') || page.html.includes('class="app-name-link"');
  return (href) => {
    if (!/^[^#]*#!?\/|#![^#]/.test(href)) return withoutFragment(href);
    const route = routeOf(hasAnchorsInQuery ? href.replace(/\?id=[^&#]*$/, '') : href);
    return withoutFragment(page.resolve(href)) + route;
  };
}
