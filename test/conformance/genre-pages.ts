/** Labelled pages for the genre's test and for its model, split by site. */
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { getDomainWithoutSuffix } from 'tldts';

const GENRES: Record<string, string> = {
  forum: 'thread',
  listing: 'listing',
  collection: 'listing',
  product: 'product',
};

export interface Labelled {
  id: string;
  url: string;
  body: string;
  site: string;
  /** The corpus's own label, and the genre that it stands for. */
  type: string;
  genre: string;
  /** Neither the model nor whoever writes the rules sees the pages of these sites. */
  isSetAside: boolean;
  label: Record<string, string | undefined>;
}

/** A corpus without types is one of articles. */
export function labelledPages(corpus: string): Labelled[] {
  const folder = join(process.env.SHARED!, 'corpora', corpus);
  const unzipped = (name: string) => gunzipSync(readFileSync(join(folder, `${name}.gz`))).toString();
  const plain = join(folder, 'truth.json');
  const truth = JSON.parse(existsSync(plain) ? readFileSync(plain, 'utf8') : unzipped('truth.json'));
  return Object.entries<Labelled['label']>(truth).map(([id, label]) => {
    const url = URL.parse(label.url ?? '')?.href ?? `https://page-${id}.example/page`;
    const site = getDomainWithoutSuffix(url) ?? url;
    const { type = 'article' } = label;
    const isSetAside = createHash('sha256').update(site).digest()[0]! % 3 === 0;
    return {
      id,
      url,
      body: unzipped(`${id}.html`),
      site,
      type,
      genre: GENRES[type] ?? 'article',
      isSetAside,
      label,
    };
  });
}
