import { flag, integer, patterns } from './kinds.ts';

/** Shared by `links` and `crawl`. */
export const linkOptions = {
  sameHost: flag("Only links to the page's own host and port, with or without `www.`, by http or https."),
  sameSite: flag("Only links under the page's registered domain, subdomains included."),
  include: patterns('Only URLs that match this regular expression, or another `--include`.'),
  exclude: patterns('No URLs that match this regular expression. Can be repeated.'),
  maxDepth: integer('No links more than N steps from a start URL.'),
  media: flag('Also links to images, sound, video, archives, office files, programs and styles.'),
  actions: flag(
    'Also links that act (log out, edit, reply) or show another view of a page (history, print, sort).',
  ),
  ignoreNofollow: flag('Also links that a page marks as `nofollow`.'),
};
