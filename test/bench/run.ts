/** Runs the benchmarks named as arguments, or all of them. */
import { mkdirSync } from 'node:fs';
import { cpus } from 'node:os';
import * as corpus from './corpus.ts';
import * as crawls from './crawls.ts';
import * as filters from './filters.ts';
import * as growth from './growth.ts';
import { scratch } from './measure.ts';
import * as memory from './memory.ts';
import * as rendering from './rendering.ts';
import { startServers } from './servers.ts';
import * as workers from './workers.ts';

const benchmarks: Record<string, () => Promise<void>> = {
  ...corpus,
  ...crawls,
  ...filters,
  ...growth,
  ...memory,
  ...rendering,
  ...workers,
};
const asked = process.argv.slice(2);
const names = asked[0] === 'all' ? Object.keys(benchmarks).filter((name) => name !== 'scrapy') : asked;
if (names.some((name) => !benchmarks[name]))
  throw new Error(`choose from: all ${Object.keys(benchmarks).join(' ')}`);

console.log(`${cpus().length} cores, ${cpus()[0]!.model}, Node ${process.version}`);
mkdirSync(scratch, { recursive: true });
// These benchmarks bring their own sites, on free ports.
const stopServers = names.every(
  (name) => name in workers || name in memory || ['render', 'renderMemory'].includes(name),
)
  ? undefined
  : await startServers();
try {
  for (const name of names) await benchmarks[name]!();
} finally {
  stopServers?.();
}
