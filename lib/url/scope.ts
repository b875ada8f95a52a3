/** Which URLs belong to a crawl. */
import { hostKey, withoutWww } from './key.ts';

export interface ScopeOptions {
  /** Stay on the page's own host, with or without `www.`, by http or https. */
  sameHost?: boolean;
  /** Stay under the page's registered domain. */
  sameSite?: boolean;
  /** More hosts that count as the page's own, such as those that a crawl started on. */
  homeUrls?: string[];
  include?: RegExp[];
  exclude?: RegExp[];
  /** Also give links to images, sound, video, archives, programs and styles. */
  media?: boolean;
}

export interface Scope {
  /** The host or site that a URL belongs to; the same for all when the scope has no such limit. */
  homeOf(url: URL): string;
  isHome(home: string): boolean;
  /** Which of the rules that do not depend on where a URL was found shuts it out, if any. */
  refusalOf(url: URL): 'exclude' | 'include' | 'media' | undefined;
  hasInclude: boolean;
  /** Whether an `include` pattern asks for this very part of a URL, and not only for what surrounds it. */
  asksFor(url: string, part: string): boolean;
  /** Whether a URL is wanted even if it turns out to be an office file. */
  asksForFile(url: string): boolean;
}

const MEDIA_EXTENSIONS = `3gp 7z aac aif aiff apk avi avif bin bmp bz2 css deb dll dmg doc docx eot epub exe flac flv gif
  gz heic ico img iso jar jp2 jpeg jpg js m4a m4v mid mjs mkv mov mp3 mp4 mpeg mpg msi odp ods odt oga ogg ogv opus
  otf png ppt pptx psd rar rpm svg swf tar tbz2 tgz tif tiff ttf wasm wav webm webp whl wma wmv woff woff2 xls xlsx
  xz zip zst`;
const MEDIA = new Set(MEDIA_EXTENSIONS.split(/\s+/));

function isMedia({ pathname }: URL): boolean {
  const extension = pathname.slice(pathname.lastIndexOf('.') + 1).toLowerCase();
  // A gzipped sitemap is no archive, and /wiki/Node.js is no script.
  return MEDIA.has(extension) && !/\.xml\.gz$|sitemap[^/]*\.gz$|^\/wiki\/[^:/]*$/i.test(pathname);
}

export async function createScope(options: ScopeOptions): Promise<Scope> {
  const { sameHost, sameSite, homeUrls = [], include = [], exclude = [], media } = options;
  let homeOf: Scope['homeOf'] = () => '';
  if (sameHost) homeOf = (url) => withoutWww(hostKey(url));
  else if (sameSite) {
    const { getDomain } = await import('tldts');
    homeOf = (url) => getDomain(url.hostname, { allowPrivateDomains: true }) ?? hostKey(url);
  }
  const homes = new Set(homeUrls.map((url) => homeOf(new URL(url))));
  return {
    homeOf,
    isHome: (home) => homes.has(home),
    refusalOf(url) {
      const matches = (pattern: RegExp): boolean => pattern.test(url.href);
      if (exclude.some(matches)) return 'exclude';
      if (include.length > 0 && !include.some(matches)) return 'include';
      // A pattern that names the extension asks for such files.
      const isWanted = media || !isMedia(url) || include.some((pattern) => namesExtension(pattern, url));
      return isWanted ? undefined : 'media';
    },
    asksForFile: (url) => media === true || include.some((pattern) => pattern.test(url)),
    hasInclude: include.length > 0,
    asksFor(url, part) {
      const at = url.lastIndexOf(part);
      const masked = url.slice(0, at) + part.replace(/[a-z]/gi, 'q') + url.slice(at + part.length);
      const isNamedBy = (pattern: RegExp): boolean => !pattern.test(masked) || pattern.source.includes(part);
      return include.some((pattern) => pattern.test(url) && isNamedBy(pattern));
    },
  };
}

function namesExtension(pattern: RegExp, url: URL): boolean {
  return !pattern.test(url.origin + url.pathname.slice(0, url.pathname.lastIndexOf('.')) + url.search);
}
