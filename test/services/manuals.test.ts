/** Debian ships these manuals as HTML too, which tells what the text of their PDFs and EPUBs should be. */
import t from 'tap';
import { sh } from '../support/run.ts';
import { scorerFor } from './manuals-score.ts';

const reference = (language: string) => ({
  name: `debian-reference.${language}`,
  html: `/usr/share/debian-reference/{index,pr01,ch??,apa}.${language}.html`,
  file: `/usr/share/debian-reference/debian-reference.${language}`,
  hasEpub: false,
});
const developers = (folder: string) => ({
  name: `developers-reference/${folder}`,
  html: `/usr/share/developers-reference/${folder}/developers-reference.html`,
  file: `/usr/share/developers-reference/${folder}/developers-reference`,
  hasEpub: true,
});
const TUNED = [reference('de'), reference('ja'), developers('.')];
const SET_ASIDE = [reference('fr'), reference('zh-cn'), developers('de')];

async function textFrom(command: string) {
  const { stdout, stderr, status } = await sh(command);
  if (status !== 0 || stdout === '') throw new Error(`${command}: ${stderr}`);
  return stdout;
}

for (const manual of [...TUNED, ...SET_ASIDE]) {
  const { name, html, file, hasEpub } = manual;
  t.test(`${name} (${TUNED.includes(manual) ? 'tuned' : 'set aside'})`, async (t) => {
    const score = scorerFor(await textFrom(`extract --text full --plain ${html}`));
    async function measure(label: string, command: string) {
      const { f1, strangers } = score(await textFrom(command));
      t.comment(`${label}: F1 ${f1.toFixed(3)}, ${strangers.length} word types that the HTML lacks`);
      return { f1, strangers: strangers.length };
    }
    const ours = await measure('extract', `extract --plain ${file}.pdf`);
    const poppler = await measure('pdftotext', `pdftotext ${file}.pdf -`);
    t.ok(ours.f1 > poppler.f1, 'closer by runs of four words');
    t.ok(ours.strangers < poppler.strangers, 'fewer word types that the HTML lacks');
    if (!hasEpub) return;
    // Unlike the HTML, the book prints each link's address after it.
    const epub = await measure(
      'EPUB',
      String.raw`extract --plain ${file}.epub | sed -E 's/ \[(https?|ftp):[^] ]+\]//g'`,
    );
    t.ok(epub.f1 > 0.99 && epub.strangers < 10, 'the EPUB matches');
  });
}
