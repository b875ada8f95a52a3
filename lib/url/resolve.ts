/** Resolves links. The pages of a site repeat most of theirs, so the answers are remembered. */

const MAX_REMEMBERED = 20_000;
export const MAX_URL_LENGTH = 4096;

/** What `<base>` or `xml:base` makes of the address `outer`. One too long for a URL is ignored: every link would repeat it. */
export function baseFrom(href: string | undefined, outer: string): string {
  const base = href && href.length <= MAX_URL_LENGTH && (URL.parse(href, outer) ?? URL.parse(href))?.href;
  return base && base.length <= MAX_URL_LENGTH ? base : outer;
}

export function withoutFragment(href: string): string {
  const hash = href.indexOf('#');
  return hash < 0 ? href : href.slice(0, hash);
}

export class Resolver<Target> {
  private readonly byFolder = new Map<string, Map<string, Target | null>>();
  private remembered = 0;

  /** `judge` gives the value to remember for an absolute URL, or null to drop the link. */
  constructor(private readonly judge: (url: URL) => Target | null) {}

  /** Returns a function for the links of one page, given without their fragments. */
  against(base: string): (href: string) => Target | null {
    if (this.remembered > MAX_REMEMBERED) {
      this.byFolder.clear();
      this.remembered = 0;
    }
    const folder = URL.parse('.', base)?.href ?? '';
    const known = this.byFolder.get(folder) ?? new Map<string, Target | null>();
    this.byFolder.set(folder, known);
    this.remembered++;

    return (href) => {
      let target = known.get(href);
      if (target !== undefined) return target;
      const url = URL.parse(href, base) ?? URL.parse(href);
      // A login in a link is never used, and may be the user's own, repeated by the site.
      if (url?.username || url?.password) url.username = url.password = '';
      target = url && this.judge(url);
      if (!dependsOnFileName(href)) {
        // A slice would keep its whole page in memory.
        known.set(Buffer.from(href).toString(), target);
        this.remembered++;
      }
      return target;
    };
  }
}

/** An empty link, a bare query and `http:?x` keep the last segment of the base. */
function dependsOnFileName(href: string): boolean {
  return /^[\0- ]|^(?:[a-z]+:)?(?:\?|[\0- ]*$)|[\t\r\n]/i.test(href);
}
