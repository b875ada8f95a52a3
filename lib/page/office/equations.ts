/** Word's equations (OMML) as MathML, so that they are written like the formulas of any page. */
import { escapeUTF8 } from 'entities';
import { DomUtils } from 'htmlparser2';
import { childAt, elementsOf, isOn, settingAt } from './xml.ts';
import type { XmlElement } from './zip.ts';

const TOKEN = /(\d+(?:\.\d+)?)|(\p{L}+)|(\s+)|./gsu;
/** The MathML element that has the same parts, and the names of those in their order. */
const ALIKE = new Map([
  ['m:sSup', ['msup', 'e', 'sup']],
  ['m:sSub', ['msub', 'e', 'sub']],
  ['m:sSubSup', ['msubsup', 'e', 'sub', 'sup']],
  ['m:limLow', ['munder', 'e', 'lim']],
  ['m:limUpp', ['mover', 'e', 'lim']],
]);

const tag = (name: string, ...content: string[]): string => `<${name}>${content.join('')}</${name}>`;
const sign = (text: string): string => text && tag('mo', escapeUTF8(text));
const contentOf = (element: XmlElement | undefined): string => elementsOf(element).map(convert).join('');

export const mathMlOf = (equation: XmlElement): string => tag('math', contentOf(equation));

function convert(element: XmlElement): string {
  const { name } = element;
  const part = (partName: string): string => tag('mrow', contentOf(childAt(element, `m:${partName}`)));
  const isEmpty = (partName: string): boolean =>
    DomUtils.textContent(childAt(element, partName) ?? []).trim() === '';
  const setting = (key: string): string | undefined => settingAt(element, `${name}Pr`, `m:${key}`);
  const cellsOf = (parent: XmlElement): string[] => elementsOf(parent, 'm:e').map(contentOf);
  const alike = ALIKE.get(name);
  if (alike) return tag(alike[0]!, ...alike.slice(1).map(part));
  switch (name) {
    case 'm:r':
    case 'w:r':
      return tokensOf(element);
    case 'm:f':
      return `<mfrac${setting('type') === 'noBar' ? ' linethickness="0"' : ''}>${part('num')}${part('den')}</mfrac>`;
    case 'm:rad':
      return isEmpty('m:deg') ? tag('msqrt', part('e')) : tag('mroot', part('e'), part('deg'));
    case 'm:d': {
      const inner = cellsOf(element).join(sign(setting('sepChr') ?? '|'));
      return tag('mrow', sign(setting('begChr') ?? '('), inner, sign(setting('endChr') ?? ')'));
    }
    case 'm:nary': {
      const operator = sign(setting('chr') ?? '∫') || '<mo></mo>';
      const limits = ['sub', 'sup'].filter((limit) => !isEmpty(`m:${limit}`));
      return (
        (limits.length > 0 ? tag(`m${limits.join('')}`, operator, ...limits.map(part)) : operator) + part('e')
      );
    }
    case 'm:sPre':
      return tag('mmultiscripts', part('e'), tag('mprescripts'), part('sub'), part('sup'));
    case 'm:acc':
      return tag('mover', part('e'), sign(setting('chr') ?? '\u0302'));
    case 'm:bar':
      return setting('pos') === 'top'
        ? tag('mover', part('e'), sign('¯'))
        : tag('munder', part('e'), sign('_'));
    case 'm:func':
      return `${part('fName')}<mspace></mspace>${part('e')}`;
    case 'm:m':
    case 'm:eqArr': {
      const rows =
        name === 'm:m' ? elementsOf(element, 'm:mr').map(cellsOf) : cellsOf(element).map((row) => [row]);
      return tag('mtable', ...rows.map((cells) => tag('mtr', ...cells.map((cell) => tag('mtd', cell)))));
    }
    case 'm:phant':
      return isOn(setting('show') ?? 'on') ? part('e') : '';
    case 'w:del':
    case 'w:moveFrom':
      return '';
    default:
      return contentOf(element);
  }
}

function tokensOf(run: XmlElement): string {
  const holders = [run, ...elementsOf(run, 'w:ins')];
  const text = DomUtils.textContent(
    holders.flatMap((one) => elementsOf(one)).filter(({ name }) => /^[mw]:t$/.test(name)),
  );
  if (run.name === 'w:r' || isOn(settingAt(run, 'm:rPr', 'm:nor'))) return tag('mtext', escapeUTF8(text));
  // Upright letters spell a name such as "sin". Others are factors.
  const isName = settingAt(run, 'm:rPr', 'm:sty') === 'p';
  return text.replace(TOKEN, (token, number?: string, letters?: string, space?: string) => {
    if (letters) return isName ? tag('mi', letters) : letters.replace(/./gu, '<mi>$&</mi>');
    return number ? tag('mn', number) : space ? tag('mspace') : sign(token);
  });
}
