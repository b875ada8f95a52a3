import type * as Threads from 'node:worker_threads';

/** Loaded on first use: a small input is done with before it needs a thread. */
export const threads = (): typeof Threads => process.getBuiltinModule('node:worker_threads');
