import { readFileSync, statSync } from 'node:fs';

/** A file name that the shell leaves as it is. */
const SPEC_OPTION = /\bextract\s[^|;&]*?--spec[ =]+(?:'([^']*)'|"([^"$`\\]*)"|([\w./+-]+))(?=[\s|;)]|$)/g;

/** In a pipeline the fetcher starts before `extract` can refuse its spec, so a loop looks at the spec first. */
export async function checkSpecsOf(pipeline: string): Promise<void> {
  if (/\b(?:cd|pushd|ssh)\s/.test(pipeline)) return;
  for (const [, ...spellings] of pipeline.matchAll(SPEC_OPTION)) {
    const name = spellings.join('');
    if (!statSync(name, { throwIfNoEntry: false })?.isFile()) continue;
    const { createLayerPicker } = await import('../../stages/extract/spec/layers.ts');
    await createLayerPicker({ spec: { name, content: readFileSync(name) } });
  }
}
