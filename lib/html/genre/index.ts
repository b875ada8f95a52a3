/** What kind of page this is. Rules take the plain cases, and a small model the rest. */
import type { Genre } from '../../records/types.ts';
import type { Choice } from '../main/choose.ts';
import { isPlainArticle, isPlainListing, isPlainProduct, isSinglePost, possibleClasses } from './rules.ts';
import { likeliest } from './model.ts';
import { outlineOf, type Outline, type Source } from './outline.ts';
import { signalsOf } from './signals.ts';
import { isUtility } from './utility.ts';
import weights from './weights.json' with { type: 'json' };

export function genreOf(choice: Choice, source: Source): Genre {
  const page = outlineOf(choice, source);
  const ruled = byRule(page);
  if (ruled) return ruled;
  const signals = signalsOf(page);
  return likeliest(signals, weights, possibleClasses(page, signals));
}

export function byRule(page: Outline): Genre | undefined {
  if (isUtility(page)) return 'utility';
  if (isPlainProduct(page)) return 'product';
  if (isPlainListing(page) && !isSinglePost(page)) return 'listing';
  return isPlainArticle(page) ? 'article' : undefined;
}
