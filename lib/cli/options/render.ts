import { DEFAULT_MAX_STEPS, RENDER_MODES } from '../../stages/render/options.ts';
import { alsoFromEnvironment, choice, flag, integer, text, withDefault } from './kinds.ts';

/** Shared by `render` and `crawl`. */
export const renderOptions = {
  render: {
    ...choice(
      RENDER_MODES,
      'Run the scripts of the pages that need it, or of all, in a browser. Alone, it means `auto`.',
    ),
    bare: 'auto',
  },
  wait: text('CSS', 'Also wait until an element matches this selector.'),
  click: text('CSS', 'Click each element that matches, and again for as long as that adds to the page.'),
  scroll: flag('Scroll to the end, and again for as long as that adds to the page.'),
  maxSteps: withDefault(DEFAULT_MAX_STEPS, integer('The most clicks and scrolls on one page.', 1)),
  ...alsoFromEnvironment({
    browser: text('PATH', 'The Chromium or Chrome to use. Unless set, it is looked for on PATH.'),
  }),
};
