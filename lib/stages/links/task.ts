import type { Encoding } from '../../records/write/encode.ts';
import { isFailure } from '../../records/types.ts';
import { createLinkFinder, type LinkOptions } from './index.ts';
import { createPageTask, type PageTask } from '../../run/page-task.ts';

export async function linksTask(
  options: LinkOptions & { keep: boolean; encoding: Encoding },
): Promise<PageTask> {
  const findLinks = await createLinkFinder(options);
  return createPageTask(options.encoding, async (page, notes) => {
    const links = await findLinks(page, undefined, (message) => notes.add(message));
    if (!options.keep) return links;
    return isFailure(page.record) ? [page.record] : { added: { links } };
  });
}
