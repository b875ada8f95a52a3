import { escapeUTF8 } from 'entities/escape';

/** Text for an element or an attribute. XML has no way to write a control code, so each becomes a space. */
export function xmlText(text: string): string {
  return escapeUTF8(text.toWellFormed().replace(/(?![\n\t])[\p{Cc}\ufffe\uffff]/gu, ' '));
}
