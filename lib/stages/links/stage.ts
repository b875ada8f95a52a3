import { Page } from '../../page/page.ts';
import { isFailure } from '../../records/types.ts';
import type { Stage } from '../stage.ts';
import { createLinkFinder, type LinkOptions } from './find.ts';

/** Gives a page's links, or with `keep` the page itself with its links in `links`. */
export default {
  name: 'links',
  async create(options, { warn, onBadInput, isKnownLink, onSkippedLink }) {
    const findLinks = await createLinkFinder(options, {
      isKnownLink,
      onSkippedLink,
      // A site's broken sitemap is no fault of the user's, and must not end a loop.
      onProblem: (message) => (message.startsWith('file:') ? onBadInput : warn)(message),
    });
    return (page) => {
      const links = findLinks(page);
      if (!options.keep) return links.map((link) => new Page(link));
      if (!isFailure(page.record)) page.add({ links });
      return [page];
    };
  },
} satisfies Stage<LinkOptions & { keep?: boolean }>;
