/** Leaves out daggers and footnote marks, and puts one plain space between words. */
export function tidy(text: string): string {
  if (!/[^\w ,.&()-]| {2}/.test(text)) return text.trim();
  return text
    .normalize()
    .replace(/[\u00ad\u200b-\u200f\u2060]|\[(?:\d{1,3}|[a-z]|edit)\]/g, '')
    .replace(/[\u2010\u2011]/g, '-')
    .replace(/[‘’]/g, "'")
    .replace(/[\s†✝‡]+/g, ' ')
    .trim();
}
