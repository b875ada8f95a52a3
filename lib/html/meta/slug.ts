/** The words in a page's address, which most sites take from its headline and never from their own name. */

const MAX_LENGTH = 300;
const NO_SLUG = /^(?:index|default|amp|print|[^a-z%]*)$/i;

export class Slug {
  private foundWords?: Set<string>;

  constructor(private readonly url: string) {}

  /** Those of the last part of the path that has any. */
  private get words(): Set<string> {
    if (this.foundWords) return this.foundWords;
    const parts = (URL.parse(this.url)?.pathname ?? '').replace(/\.\w{2,5}$/, '').split('/');
    const last = parts.findLast((part) => !NO_SLUG.test(part)) ?? '';
    return (this.foundWords = stemsOf(new URLSearchParams(`q=${last}`).get('q')!));
  }

  /** Whether the two have most of their words in common. */
  isMadeFrom(text: string): boolean {
    const own = stemsOf(text);
    const shared = own.intersection(this.words).size;
    return shared >= 2 && 2 * shared >= own.size && 2 * shared > this.words.size;
  }

  hasWordOf(text: string): boolean {
    return !stemsOf(text).isDisjointFrom(this.words);
  }
}

/** The starts of words, alike whether `ä` was written as `a` or as `ae`. */
function stemsOf(text: string): Set<string> {
  const plain = text
    .slice(0, MAX_LENGTH)
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f\xad]/g, '')
    .replaceAll('ß', 'ss')
    .replace(/(?<=[aou])e/g, '');
  return new Set(plain.match(/[a-z\u0370-\u1fff]{3,}/g)?.map((word) => word.slice(0, 5)));
}
