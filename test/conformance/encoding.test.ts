import { readFileSync } from 'node:fs';
import t from 'tap';
import { parseNdjson, sh } from '../support/run.ts';
import { serve } from '../support/server.ts';

t.test("html5lib's encoding cases", async (t) => {
  const cases = parseNdjson(readFileSync(`${process.env.SHARED}/corpora/encoding/cases.ndjson`, 'utf8'));
  const { origin } = await serve(
    t,
    Object.fromEntries(
      cases.map(({ html_base64 }, index) => [`/${index}`, { body: Buffer.from(html_base64, 'base64') }]),
    ),
  );
  const { records } = await sh('fetch-polite', {
    input: cases.map((_, index) => `${origin}/${index}`).join('\n'),
  });
  t.equal(records.length, 82);
  for (const { url, charset } of records) {
    const { encoding, source } = cases[url.split('/').at(-1)];
    t.equal(charset, encoding, source);
  }
});
