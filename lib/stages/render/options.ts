import { UsageError } from '../../base/errors.ts';
import type { Steps } from './in-page/types.ts';

export const RENDER_MODES = ['auto', 'always'] as const;
export const DEFAULT_MAX_STEPS = 100;

export interface RenderOptions extends Steps {
  /** `auto` renders only the pages that scripts have yet to fill. */
  render?: (typeof RENDER_MODES)[number];
  /** The most clicks and scrolls on one page. */
  maxSteps?: number;
  /** The path of Chromium or Chrome, or its name on PATH. */
  browser?: string;
}

/** For a crawl, which renders only when it is asked to. */
export function wantsRendering({ render, wait, click, scroll }: RenderOptions): boolean {
  if (render === undefined && (wait !== undefined || click !== undefined || scroll))
    throw new UsageError('--wait, --click and --scroll need --render');
  return render !== undefined;
}
