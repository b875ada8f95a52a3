import type { Task } from '../../threads/thread.ts';
import { Fingerprinter, type Fingerprints, type PrintJob } from './fingerprints.ts';
import type { Comparison } from './keys.ts';

export default (comparison: Comparison): Task<PrintJob, Fingerprints> =>
  (job) =>
    Promise.resolve(new Fingerprinter(comparison, job).printAll());
