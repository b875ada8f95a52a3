/**
 * Unicode's form NFC. Sorting a run of combining marks takes quadratic time, so a run longer than any language has is
 * broken with a grapheme joiner, as in the Stream-Safe Text Format of UAX #15.
 */
export function composed(text: string): string {
  return (text.length > 30 ? text.replace(/\p{M}{30}(?=\p{M})/gu, '$&\u034f') : text).normalize();
}

/** Leaves out daggers and footnote marks, and puts one plain space between words. */
export function tidy(text: string): string {
  if (!/[^\w ,.&()-]| {2}/.test(text)) return text.trim();
  return composed(text)
    .replace(/[\u00ad\u200b-\u200f\u2060]|\[(?:\d{1,3}|[a-z]|edit)\]/g, '')
    .replace(/[\u2010\u2011]/g, '-')
    .replace(/[‘’]/g, "'")
    .replace(/[\s†✝‡]+/g, ' ')
    .trim();
}
