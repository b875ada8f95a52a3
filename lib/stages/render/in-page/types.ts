/** What the script inside a page offers to the tab that drives it. */
export const AGENT_NAME = '__crawlpipe';

export interface Steps {
  wait?: string;
  click?: string;
  scroll?: boolean;
}

export interface Snapshot {
  html: string;
  /** Where the page tried to go. */
  leavesFor?: string;
  /** The first exception that its scripts did not catch. */
  exception?: string;
  /** It has left nothing in the tab that the next page could find. */
  isClean: boolean;
}

export type Progress =
  /** The page's clock has to run on. */
  | { state: 'busy' }
  /** Something is under way that the page's clock does not govern. */
  | { state: 'working' }
  /** It is on its way to the end of the page. */
  | { state: 'scrolling' }
  /** The element of `wait` is not there yet. */
  | { state: 'waiting' }
  /** It has clicked or scrolled, and the page has to settle again. */
  | { state: 'stepped' }
  | { state: 'bad_selector'; option: 'wait' | 'click' }
  | { state: 'done'; snapshot: Snapshot; hasMore: boolean };

export interface Turn extends Steps {
  /** False once the page has had all its time to settle. */
  mayWait: boolean;
  mayStep: boolean;
}
