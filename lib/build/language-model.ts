/** Packs eld's data for lib/text/language-model.ts. */
import { readFileSync, writeFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { packModel, type EldData } from '../text/language-model.ts';

export function writeLanguageModel(): void {
  const source = (path: string): string => readFileSync(`node_modules/eld/${path}`, 'utf8');
  // eld exports neither its table nor its dictionary. Each file is one `export const`.
  const valueIn = (path: string): unknown =>
    runInNewContext(source(path).replace(/export const \w+/, 'value'));
  const data = { ...(valueIn('src/ngrams/medium.js') as EldData) };
  data.dictionary = valueIn('src/dictionary.js') as string[];
  writeFileSync('dist/languages.bin', packModel(data));
  const credit = 'languages.bin is made from the data of eld, copyright Nito T.M., under this licence.';
  writeFileSync('dist/languages.LICENSE', `${credit}\n\n${source('LICENSE')}`);
}
