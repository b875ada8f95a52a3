import { choice, withDefault } from './options.ts';

/** Shared by `extract` and `crawl`. */
export const extractOptions = {
  text: withDefault('main', choice(['main', 'full'], 'The main text of a page, or all of its visible text.')),
};
