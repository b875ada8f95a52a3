import { readFileSync } from 'node:fs';

/** The `sh` examples of a Markdown file. */
export const shellBlocks = (path: string) =>
  [...readFileSync(path, 'utf8').matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block]) => block!);

/** Its examples need PostgreSQL, so they run with the services. */
export const SCALING_PAGE = 'man/crawlpipe-scaling.7.md';
