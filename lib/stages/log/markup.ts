/** HTML in which whatever is put in stays text, unless it is markup made here. */
import { escapeUTF8 } from 'entities/escape';

export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(render).join('');
  // Control codes and overrides of direction could make one name look like another.
  return content === false
    ? ''
    : escapeUTF8(String(content).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd'));
}

export function markup(strings: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(strings.reduce((source, text, index) => source + render(contents[index - 1]!) + text));
}

const NUMBER = new Intl.NumberFormat('en');
export const formatCount = (count: number): string => NUMBER.format(count);
