import { harvestOptions, queryOptions } from '../lib/cli/options/apis.ts';
import { defineCommand } from '../lib/cli/command.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { runHarvest } from '../lib/cli/harvest.ts';

export default defineCommand({
  name: 'fetch-api',
  usage: ['SERVICE [OPTION]... [INPUT]...'],
  description: `Asks a service and writes a record for each result, page after page, at the service's own pace.
    SERVICE is crossref, openalex, scopus, archive, wayback, sparql, oai, gbif, or json for any other API.
    Without a query it looks up DOIs, ids or names, as operands or on stdin. It streams in flat memory, and
    with --out it carries on where it stopped. fetch-files downloads the PDFs of the works that it finds.`,
  examples: [
    "fetch-api openalex --search 'central bank communication' --out works.ndjson",
    'fetch-api crossref --format csv --fields doi,title,year < dois.txt',
    "fetch-api archive --files --include 'Text PDF' ITEM | fetch-files --dir books",
  ],
  mainField: 'id',
  writesFailures: true,
  options: { ...queryOptions, ...harvestOptions, ...doorOptions },
  run: runHarvest,
});
