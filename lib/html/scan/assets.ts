/** The images, media and files that a page embeds. */
import { tapeOf, type Tape } from '../tokens/tape.ts';
import type { ScannedLink } from './collect.ts';

/** A script that loads images late keeps the real address in one of the first of these, and a stand-in in `src`. */
const SOURCES = ['data-src', 'data-lazy-src', 'data-original', 'data-lazy', 'src'];
const SOURCE_SETS = ['data-srcset', 'data-lazy-srcset', 'srcset'];
const EMBEDDING = new Set(['img', 'source', 'video', 'audio', 'track', 'embed']);

/** Each has the name of its element as its `rel`, or `poster` or `background`. */
export function assetsIn(html: string): ScannedLink[] {
  const tape = tapeOf(html);
  const assets: ScannedLink[] = [];
  function add(href: string | undefined, rel: string, element: Pick<Tape, 'attribute'> = tape): void {
    if (href?.trim())
      assets.push({
        href,
        rel,
        label: element.attribute('alt') ?? element.attribute('title') ?? '',
        start: 0,
        end: 0,
      });
  }
  tape.readWith({
    text() {},
    close() {},
    notation({ formula }) {
      if (formula?.name === 'img') add(formula.attribute('src'), 'img', formula);
    },
    open({ name }) {
      if (!tape.hasAttributes) return;
      if (EMBEDDING.has(name)) add(bestSource(tape), name);
      if (name === 'video') add(tape.attribute('poster'), 'poster');
      else if (name === 'object') add(tape.attribute('data'), name);
      else if (name === 'image') add(tape.attribute('href') ?? tape.attribute('xlink:href'), 'img');
      else if (name === 'iframe' && /\.pdf(?:$|[?#])/i.test(tape.raw('src') ?? ''))
        add(tape.attribute('src'), name);
      const [, double, single, bare] =
        /background(?:-image)?\s*:[^;(]{0,100}url\(\s*(?:"([^"]*)"|'([^']*)'|([^\s()]*))/i.exec(
          tape.attribute('style') ?? '',
        ) ?? [];
      add(tape.attribute('data-bg') ?? double ?? single ?? bare, 'background');
    },
  });
  return assets;
}

function bestSource(tape: Tape): string | undefined {
  const candidates = [
    ...SOURCE_SETS.map((name) => largestIn(tape.attribute(name) ?? '')),
    ...SOURCES.map((name) => tape.attribute(name)),
  ];
  return candidates.find(isAddress);
}

/** What `src` will be once the page's scripts have loaded the image. */
export function imageSource(attribute: (name: string) => string | undefined): string | undefined {
  return (
    SOURCES.map(attribute).find(isAddress) ??
    SOURCE_SETS.map((name) => largestIn(attribute(name) ?? '')).find(isAddress)
  );
}

const isAddress = (href = ''): boolean => href.trim() !== '' && !/^\s*data:/i.test(href);

/** An address in a `srcset` may have commas, but cannot end in one. */
function largestIn(srcset: string): string | undefined {
  let best: { href: string; size: number } | undefined;
  for (const [, given, descriptor = ''] of srcset.matchAll(/([^\s,]\S*)(?:(?<!,)\s+([^,]*))?/g)) {
    const size = Number.parseFloat(descriptor) || 1;
    if (size > (best?.size ?? 0)) best = { href: given!.replace(/,$/, ''), size };
  }
  return best?.href;
}
