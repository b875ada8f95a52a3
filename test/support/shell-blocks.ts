import { readFileSync } from 'node:fs';

/** The `sh` examples of a Markdown file. */
export const shellBlocks = (path: string) =>
  [...readFileSync(path, 'utf8').matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block]) => block!);

/**
 * The `sh` and `console` examples of a Markdown file, in order. In the latter, a command begins with `$ ` and goes on with
 * `> `, and `shown` is what it prints. There `…` stands for any text, and a line that begins with one space is wrapped.
 */
export const examplesIn = (path: string): { script: string; shown?: string }[] =>
  [...readFileSync(path, 'utf8').matchAll(/^```(sh|console)\n([^]*?)^```/gm)].flatMap(([, kind, block]) => {
    if (kind === 'sh') return [{ script: block! }];
    return [...block!.matchAll(/^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)/gm)].map(([, script, shown]) => ({
      script: script!.replace(/^> /gm, ''),
      shown: shown!.replace(/\n (?! )/g, ''),
    }));
  });

/** Its examples need PostgreSQL, so they run with the services. */
export const SCALING_PAGE = 'man/crawlpipe-scaling.7.md';
