/**
 * Packs eld's data for lib/text/language-model.ts. This is the only file that reads what eld does not export: loading
 * eld itself would make `extract` several times as slow to start. A test compares the model's answers with eld's.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { packModel, type EldData } from '../text/language-model.ts';

export async function writeLanguageModel(): Promise<void> {
  const fileAt = (path: string): URL => new URL(`../../${path}`, import.meta.resolve('eld/medium'));
  const { ngramsData } = (await import(fileAt('src/ngrams/medium.js').href)) as { ngramsData: EldData };
  const { dictionary } = (await import(fileAt('src/dictionary.js').href)) as Pick<EldData, 'dictionary'>;
  writeFileSync('dist/languages.bin', packModel({ ...ngramsData, dictionary }));
  const credit = 'languages.bin is made from the data of eld, copyright Nito T.M., under this licence.';
  writeFileSync('dist/languages.LICENSE', `${credit}\n\n${readFileSync(fileAt('LICENSE'), 'utf8')}`);
}
