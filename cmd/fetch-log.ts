import { defineCommand } from '../lib/cli/command.ts';
import { flag } from '../lib/cli/options/kinds.ts';
import { LOG_LIST, sitesOf } from '../lib/stages/log/summary.ts';
import { readList } from '../lib/records/read/lists.ts';

export default defineCommand({
  name: 'fetch-log',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads the request logs that --log writes, as CSV or NDJSON, and writes a record for each site: requests,
    failures by kind, bytes, latency and the shortest gap kept. It writes when its input ends, and until then
    holds three numbers for each request.`,
  examples: ['fetch-log --format csv requests.csv', 'fetch-log --html logs/*.ndjson > report.html'],
  mainField: 'host',
  options: {
    html: flag('Write one self-contained page with charts and tables, in place of records.'),
  },
  async run(context) {
    const { operands, options, output, signal } = context;
    const sites = await sitesOf(readList(operands, context, LOG_LIST));
    // A summary of part of a log would pass for one of the whole.
    signal.throwIfAborted();
    if (!options.html) return output.write(sites.map((site) => site.summary()));
    const { htmlReport } = await import('../lib/stages/log/report.ts');
    await output.writeText(htmlReport(sites));
  },
});
