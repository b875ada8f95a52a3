/** A blog that a test changes between runs. */
import { parseNdjson } from './run.ts';
import { NOT_FOUND, redirect, type Handler, type Reply } from './server.ts';

const PER_PAGE = 10;
const xml = (body: string): Reply => ({ headers: { 'content-type': 'application/xml' }, body });

export const ONLY_POSTS = "--only-url '/(post|new)[0-9]'";

/** The records of a file, in the form of a blog's `now`. */
export const named = (lines: string) =>
  parseNdjson(lines)
    .map(({ url, title }) => `${new URL(url).pathname} ${title}`)
    .sort();

/** Its listings are `/` and `/page/N`, newest first, each with the latest post in a sidebar. */
export function blog(size: number, { hasSitemap = true } = {}) {
  const posts = new Map<string, { title: string; lastmod: string }>();
  const moved = new Map<string, string>();
  const state: { outage?: Reply } = {};
  let clock = 0;
  function write(name: string, title = name) {
    posts.set(`/${name}`, { title, lastmod: new Date(Date.UTC(2020, 0, 1, clock++)).toISOString() });
  }
  for (let n = 0; n < size; n++) write(`post${n}`);
  const link = (href: string, anchor = href) => `<a href="${href}">${anchor}</a> `;

  const handler: Handler = ({ url }) => {
    if (url === '/robots.txt') return NOT_FOUND;
    if (state.outage) return state.outage;
    const paths = [...posts.keys()].reverse();
    if (url === '/sitemap.xml' && hasSitemap) {
      const urls = paths.map(
        (path) => `<url><loc>${path}</loc><lastmod>${posts.get(path)!.lastmod}</lastmod></url>`,
      );
      return xml(`<urlset>${urls.join('')}</urlset>`);
    }
    if (moved.has(url!)) return redirect(moved.get(url!)!, 301);
    const { title } = posts.get(url!) ?? {};
    if (title)
      return `<title>${title}</title><p>On "${title}",</p><p>in two parts.</p><i>1 ${title}</i><i>2 ${title}</i>`;
    const number = url === '/' ? 1 : Number(/^\/page\/(\d+)$/.exec(url!)?.[1]);
    const shown = paths.slice((number - 1) * PER_PAGE, number * PER_PAGE);
    if (shown.length === 0) return NOT_FOUND;
    const onward = number * PER_PAGE < paths.length ? link(`/page/${number + 1}`, 'Older posts') : '';
    return `<title>listing</title>${[paths[0]!, ...shown].map((path) => link(path)).join('')}${onward}`;
  };
  return {
    handler,
    state,
    write,
    withdraw: (name: string) => posts.delete(`/${name}`),
    rename(name: string, to: string) {
      write(to, posts.get(`/${name}`)!.title);
      posts.delete(`/${name}`);
      moved.set(`/${name}`, `/${to}`);
    },
    /** Each post's path and title, sorted. */
    now: () => [...posts].map(([path, { title }]) => `${path} ${title}`).sort(),
  };
}
