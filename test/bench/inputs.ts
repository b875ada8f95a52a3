/** The files that the benchmarks read. */
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { join } from 'node:path';
import { bash, home, root } from './measure.ts';
import { plainUrl, type SiteName } from './servers.ts';

/** Makes an input once. */
export async function input(name: string, script: string) {
  if (!existsSync(join(home, name))) await bash(`(${script}) > partial && mv partial ${name}`);
  return name;
}

export const urlsOf = (site: SiteName) =>
  input(`${site}.urls`, `crawl ${plainUrl(site)} --include '[.]html$' --fields url --plain --quiet`);
export const pagesOf = async (site: SiteName) =>
  input(`${site}.ndjson`, `fetch-polite < ${await urlsOf(site)}`);

/**
 * News pages and blogs from the outside test data, as a site. Every address in them is spoilt, so that no crawler can leave
 * this machine, and each gets links to others. Undefined without that data.
 */
export async function heavySite() {
  // Else the few pages that are empty without their scripts would fail, and the crawlers' counts differ.
  const TEXT = `<p>${'A sentence that every page has. '.repeat(8)}</p>`;
  const corpora = join(process.env.SHARED ?? join(root, '../shared'), 'corpora');
  const files = globSync(`${corpora}/{articles,dates}/**/*.html.gz`).sort().slice(0, 500);
  const folder = join(home, 'sites/heavy');
  if (files.length === 0) return undefined;
  if (!existsSync(join(folder, 'index.html'))) {
    mkdirSync(folder, { recursive: true });
    for (const [n, file] of [...files.entries()].reverse()) {
      const html = gunzipSync(readFileSync(file))
        .toString('latin1')
        .replace(/\b(href|src)\s*=|http-equiv|nofollow/gi, 'data-was-$&');
      const links = [1, 2, 3, 4, 5, 6, 7, 8].map(
        (step) => `<a href="${(8 * n + step) % files.length || 'index'}.html">More</a>`,
      );
      writeFileSync(
        join(folder, `${n || 'index'}.html`),
        html.replace(/<body[^>]*>|$/i, (tag) => `${tag}<nav>${links.join(' ')}</nav>${TEXT}`),
        'latin1',
      );
    }
  }
  return plainUrl('heavy');
}

/** `count` URLs on a thousand hosts, in no order, of which `distinct` differ. */
export const urlList = (count: number, distinct: number) =>
  input(
    `urls-${count}-${distinct}`,
    `awk 'BEGIN { for (i = 0; i < ${count}; i++) { n = i * 7368787 % ${distinct}
      printf "https://www.site%d.example/articles/%d/page-%d.html\\n", n % 1000, n % 97, n } }'`,
  );
