import { Page } from '../../page/page.ts';
import { createDoubter } from '../../records/depth.ts';
import { isFailure, leftLinks, type LeftLink } from '../../records/types.ts';
import type { Stage } from '../stage.ts';
import { createLinkFinder, type LinkOptions } from './find.ts';

/** Gives a page's links, or with `keep` the page itself with its links in `links`. */
export default {
  name: 'links',
  async create(options, { warn, onBadInput, isInLoop, isKnownLink, isKnownSkip }) {
    const notesSkips = isInLoop && options.keep;
    let skipped: LeftLink[] = [];
    const findLinks = await createLinkFinder(options, {
      isKnownLink,
      isKnownSkip,
      onSkippedLink: notesSkips ? (left) => skipped.push(left) : undefined,
      // A site's broken sitemap is no fault of the user's, and must not end a loop.
      onProblem: (message) => (message.startsWith('file:') ? onBadInput : warn)(message),
    });
    const doubt = createDoubter(isInLoop ? [] : ['depth'], warn);
    return (page) => {
      doubt(page.record);
      // Without a body, these are the links of an earlier stage, which may have left out some already.
      skipped = page.kind === undefined ? leftLinks(page.record) : [];
      const links = findLinks(page);
      if (!options.keep) return links.map((link) => new Page(link));
      if (!isFailure(page.record)) page.add(notesSkips ? { links, skipped_links: skipped } : { links });
      return [page];
    };
  },
} satisfies Stage<LinkOptions & { keep?: boolean }>;
