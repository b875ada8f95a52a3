/** Sites with forms that are as strict as real ones. */
import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { NOT_FOUND, redirect, serve } from './server.ts';

export const PAGES = 7;
export const namesFor = (query: string) =>
  Array.from({ length: 3 * PAGES }, (_, index) => `${query} ${index}`);

/**
 * A search with a postback pager. As in ASP.NET, its state differs at each visit and is good for one session alone. The
 * question is kept in that session. `onPage` may hold an answer back.
 */
export async function serveCatalogue(t, onPage: (page: number) => unknown = () => {}) {
  const states = new Map<string, { session: string; page: number }>();
  const questions = new Map<string, string>();
  const posts: Record<string, string>[] = [];
  const postback = (label, argument) =>
    `<a href="javascript:__doPostBack(&#39;grid&#39;,&#39;${argument}&#39;)">${label}</a>`;
  function form(session: string, page: number, content: string) {
    const state = randomUUID();
    states.set(state, { session, page });
    const body = `<form method=post action=./><input type=hidden name=__VIEWSTATE value=${state}>
      <input type=hidden name=__EVENTTARGET><input name=q><input type=submit name=go value=Search>${content}</form>`;
    return { headers: { 'set-cookie': `session=${session}` }, body };
  }
  function results(session: string, page: number) {
    const names = namesFor(questions.get(session)!).slice(3 * page - 3, 3 * page);
    const rows = names.map(
      (name, row) =>
        `<tr><td class=name>${name}<td class=do>${postback('Show', `Select$${row}`)}${postback('Delete', `Delete$${row}`)}`,
    );
    const numbers = [page - 2, page - 1, page + 1, page + 2].filter((other) => other > 0 && other <= PAGES);
    const pager =
      numbers.map((other) => postback(other, `Page$${other}`)).join('') + postback('Last', 'Page$Last');
    return form(
      session,
      page,
      `<table>${rows.join('')}<tr class=pager><td>${pager}</table><button name=next>Next</button>`,
    );
  }
  const site = await serve(t, async (request) => {
    const session = /session=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1] ?? randomUUID();
    if (request.url === '/results') return results(session, 1);
    if (request.url !== '/') return NOT_FOUND;
    if (request.method === 'GET') return form(session, 0, '');
    const sent = Object.fromEntries(new URLSearchParams(await text(request)));
    posts.push(sent);
    const state = states.get(sent.__VIEWSTATE);
    if (state?.session !== session) return { status: 403, body: 'invalid state' };
    if (sent.go) return (questions.set(session, sent.q), redirect('/results'));
    const [command, number] = sent.__EVENTARGUMENT?.split('$') ?? [];
    if (command === 'Select')
      return `<h1>${namesFor(questions.get(session)!)[3 * state.page - 3 + Number(number)]}</h1>`;
    const page = 'next' in sent ? Math.min(state.page + 1, PAGES) : Number(number);
    await onPage(page);
    return results(session, page);
  });
  return { ...site, posts };
}
