/**
 * Two libraries switch on the fields of an enum for every character of a page. With the numbers in their place, as
 * TypeScript compiles a `const enum`, the scan takes a sixth less time.
 */
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

export const inlineEnums: Plugin = {
  name: 'inline enums',
  setup(bundler) {
    bundler.onLoad(
      { filter: /(?:htmlparser2.dist.Tokenizer|encoding-sniffer.dist.sniffer)\.js$/ },
      ({ path }) => {
        const source = readFileSync(path, 'utf8');
        const fields = source.matchAll(/(\w+)\[\1\["(\w+)"\] = (\d+)\]/g);
        const values = new Map(fields.map(([, type, field, value]) => [`${type}.${field}`, value]));
        return { contents: source.replace(/(?<![\w.])\w+\.\w+/g, (name) => values.get(name) ?? name) };
      },
    );
  },
};
