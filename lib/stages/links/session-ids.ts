import type { Page } from '../../page/page.ts';
import { withoutFragment } from '../../url/resolve.ts';
import { sessionIdOf, type SessionId } from '../../url/session-ids.ts';

/** Tells which of the session ids in a page's links must stay there. */
export function neededSessionIds(page: Page): (session: SessionId) => boolean {
  const { links, text } = page.scan();
  const sessions = links.flatMap(({ href, start, end }) => {
    const session = sessionIdOf(page.resolve(withoutFragment(href)));
    return session ? { ...session, anchor: text.slice(start, end) } : [];
  });
  // A list of `story?sid=…`, each with an id and a title of its own, names stories. A session is on links of all kinds.
  const stories = new Set<string>();
  for (const [url, group] of Map.groupBy(sessions, ({ url }) => url)) {
    const varies = (field: 'id' | 'anchor'): boolean =>
      group.some((link) => link[field] !== group[0]![field]);
    if (group.length > sessions.length / 2 && varies('id') && varies('anchor')) stories.add(url);
  }
  // The session that the page was asked for in is the user's own, and may be all that keeps them logged in.
  const asked = page.record.url ?? '';
  return ({ id, url, mayNameContent }) => asked.includes(id) || (mayNameContent && stories.has(url));
}
