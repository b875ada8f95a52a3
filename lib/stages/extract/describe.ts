import type { ExtractOptions } from './stage.ts';

/** The options that shape a record, as they would be typed, so that a resumed run can be held to them. */
export function describeExtraction(
  options: ExtractOptions & { fields?: string[] },
  withFields = false,
): string {
  const { text, markdown, blocks, select = [], each, table, spec, fields } = options;
  return [
    text === 'full' && '--text full',
    markdown && '--markdown',
    blocks && '--blocks',
    ...select.map((field) => `--select '${field}'`).sort(),
    each !== undefined && `--each '${each}'`,
    table !== undefined && `--table '${table}'`,
    spec && '--spec',
    withFields && fields && `extract --fields ${fields.join()}`,
  ]
    .filter(Boolean)
    .join(' ');
}
