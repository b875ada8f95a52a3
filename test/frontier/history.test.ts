import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { FileDestination } from '../../lib/frontier/destination.ts';
import { withFrontier } from '../../lib/frontier/open.ts';
import { OutFile } from '../../lib/store/out-file.ts';
import { ndjson, parseNdjson, tempDir } from '../support/run.ts';
import { newFrontier } from '../support/stores.ts';

const version = (name: string, text: string) => ({ url: `http://site.test/${name}`, text });
const [OLD, KEPT, NEW] = [version('a', 'old'), version('b', 'kept'), version('a', 'new')];

t.test('a file of 0.1.0 is put in order, however far a dead run came', async (t) => {
  for (let step = 0, hasDied = true; hasDied; step++) {
    const path = join(tempDir(), 'out');
    const lines = ndjson([OLD, KEPT, NEW]);
    writeFileSync(path, lines);
    await withFrontier(await newFrontier(), { create: true }, async (store) => {
      const mark = { length: lines.length, ending: btoa(lines.slice(-48)) };
      await store.commit({ setting: { name: 'out', value: JSON.stringify(mark) } });
      async function run() {
        using file = await OutFile.open(path);
        const destination = await FileDestination.create(file, store, 'out', {
          format: 'ndjson',
          mainField: 'url',
        });
        await destination.resume(t.fail);
        await destination.finish();
      }
      // It dies just before or just after each commit in turn.
      const commit = store.commit.bind(store);
      let moments = 0;
      store.commit = async (changes) => {
        if (moments++ === step) throw new Error('dead');
        const added = await commit(changes);
        if (moments++ === step) throw new Error('dead');
        return added;
      };
      await run().catch((error) => t.equal(error.message, 'dead'));
      hasDied = moments > step;
      store.commit = commit;
      await run();
    });
    const history = parseNdjson(readFileSync(`${path}.history`, 'utf8'));
    t.strictSame(
      [readFileSync(path, 'utf8'), history.map(({ text, replaced_at }) => [text, typeof replaced_at])],
      [ndjson([KEPT, NEW]), [['old', 'string']]],
    );
  }
});
