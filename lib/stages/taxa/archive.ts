/** A Darwin Core Archive: the taxon table and the meta.xml that describes it, in a zip file. */
import type { JsonRecord } from '../../records/types.ts';
import { createEncoder } from '../../records/write/encode.ts';
import { TERMS, type DarwinCoreTable } from './darwin-core.ts';

const NAMESPACE = 'http://rs.tdwg.org/dwc/terms/';
const TABLE_FILE = 'taxon.csv';

export async function darwinCoreArchive(table: DarwinCoreTable): Promise<Uint8Array> {
  const { zipSync } = await import('fflate');
  const terms = table.columns.filter((column) => TERMS.has(column));
  // meta.xml can describe only terms, and this one is meant for whatever has no other.
  const others = table.columns.filter((column) => !TERMS.has(column));
  const fields = others.length > 0 ? [...terms, 'dynamicProperties'] : terms;
  const { header, encode } = await createEncoder({ format: 'csv', mainField: 'taxonID', fields });
  const lines = [Buffer.from(header)];
  for (const row of table.rows()) {
    const record: JsonRecord = {};
    // Readers of archives take a line for a row, whatever its quotes say.
    for (const term of terms) if (row[term]) record[term] = (row[term] as string).replace(/[\r\n]+/g, ' ');
    if (others.some((column) => row[column])) record.dynamicProperties = JSON.stringify(row, others);
    lines.push(Buffer.from(encode(record)));
  }
  const files = { 'meta.xml': Buffer.from(metaXml(fields)), [TABLE_FILE]: Buffer.concat(lines) };
  // With a fixed date, the same checklist gives the same bytes.
  return zipSync(files, { mtime: new Date(2000, 0, 1) });
}

function metaXml(terms: string[]): string {
  const fields = terms.map((term, index) => {
    const namespace = term === 'references' ? 'http://purl.org/dc/terms/' : NAMESPACE;
    return `    <field index="${index}" term="${namespace}${term}"/>`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>
<archive xmlns="http://rs.tdwg.org/dwc/text/">
  <core rowType="${NAMESPACE}Taxon" encoding="UTF-8" ignoreHeaderLines="1"
        fieldsTerminatedBy="," fieldsEnclosedBy="&quot;" linesTerminatedBy="\\n">
    <files><location>${TABLE_FILE}</location></files>
    <id index="0"/>
${fields.join('\n')}
  </core>
</archive>
`;
}
