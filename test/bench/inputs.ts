/** The files that the benchmarks read. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bash, home } from './measure.ts';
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

/** `count` URLs on a thousand hosts, in no order, of which `distinct` differ. */
export const urlList = (count: number, distinct: number) =>
  input(
    `urls-${count}-${distinct}`,
    `awk 'BEGIN { for (i = 0; i < ${count}; i++) { n = i * 7368787 % ${distinct}
      printf "https://www.site%d.example/articles/%d/page-%d.html\\n", n % 1000, n % 97, n } }'`,
  );
