/** A short, seeded run of the fuzzer for exceptions. `make fuzz` runs longer, and also measures time. */
import t from 'tap';
import { describe, findGrowth, inputOf, makeCase, tryReading } from './cases.ts';
import { readers } from './readers.ts';

for (const [name, reader] of Object.entries(readers)) {
  t.test(name, async (t) => {
    for (const sample of reader.samples) t.ok(await reader.read(inputOf([sample], 1)), 'reads its sample');
    const thrown: string[] = [];
    for (let number = 0; number < 100; number++) {
      const id = `${name}/test/${number}`;
      const parts = makeCase(reader, id);
      await tryReading(reader, inputOf(parts, number % 10 ? 1 : 5000)).catch((error) =>
        thrown.push(`make fuzz FUZZ_CASE=${id}: ${error} in ${describe(parts)}`),
      );
    }
    t.same(thrown, []);
  });
}

t.test('the fuzzer tells a fault from an answer', async (t) => {
  await t.rejects(tryReading({ samples: [], pieces: [], read: JSON.parse }, '{'), SyntaxError);
  t.equal(inputOf(['<', 'a¤ ', '>'], 4), '<a1000000 a1000001 >');
  t.match(await findGrowth(async (size) => size ** 2 / 1e7), /ms at sizes/, 'quadratic');
  t.equal(await findGrowth(async (size) => size / 10), undefined, 'slow, but linear');
  t.equal(await findGrowth(async (size) => Math.min(size ** 2 / 1e6, 2000)), undefined, 'bounded');
});
