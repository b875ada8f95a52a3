import { unescape } from 'node:querystring';

const DOI_LABEL = /^(?:(?:https?:\/\/)?(?:dx\.|www\.)?doi\.org\/|(?:urn:|info:)?doi\s*[:/]?\s*)+/i;

/** A DOI however it is typed, in lower case and with nothing around it; undefined for other text. */
export function bareDoi(typed: string): string | undefined {
  const text = typed.replace(/[\u200b-\u200d\u2060\ufeff]/g, '').trim();
  const doi = text.replace(/^<(.*)>$/, '$1').replace(DOI_LABEL, '');
  const isEscaped = /doi\.org\//i.test(text) || /^[\d.]+%2f/i.test(doi);
  const plain = isEscaped ? unescape(doi) : doi;
  // DOIs ignore the case of ASCII letters alone.
  return /^10\.\d[\d.]*\/\S+$/.test(plain) ? plain.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : undefined;
}
