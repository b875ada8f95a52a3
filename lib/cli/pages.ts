import { withEach } from '../base/with-each.ts';
import type { Door } from '../http/types.ts';
import { urlsFromOperands } from '../records/read/lists.ts';
import type { PageRecord } from '../records/types.ts';
import type { LoopMember } from '../run/shell/control-client.ts';
import { offerCookies } from '../run/shell/shared-cookies.ts';
import { fetchPages, type Decoder, type FetchOptions } from '../stages/fetch/index.ts';
import type { Context } from './command.ts';

/** The pages of a command's URLs. In a loop, the commands after this one are offered its cookies. */
export function fetchGiven(
  context: Omit<Context, 'options' | 'given'>,
  door: Door,
  loop?: LoopMember,
  options?: FetchOptions,
  decode?: Decoder,
): AsyncIterable<PageRecord[]> {
  const pages = fetchPages(urlsFromOperands(context.operands, context), door, options, Boolean(loop), decode);
  return loop ? withEach(pages, () => offerCookies(door)) : pages;
}
