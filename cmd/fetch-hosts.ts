import { defineCommand } from '../lib/cli/command.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { flag, repeatable } from '../lib/cli/options/kinds.ts';
import { quote, UsageError } from '../lib/base/errors.ts';
import { openStore } from '../lib/http/hosts/open.ts';
import { forgetHost, listHosts, typedHost } from '../lib/http/hosts/status.ts';

export default defineCommand({
  name: 'fetch-hosts',
  usage: ['[OPTION]...', '[OPTION]... --forget HOST'],
  description: `Reads the state folder that all fetching commands share, and writes a record for each host: its pace,
    and whether, why and until when it is stopped. It makes no request, and can run beside a crawl.`,
  examples: ['fetch-hosts --stopped --format tsv', 'fetch-hosts --forget example.org'],
  mainField: 'host',
  options: {
    stopped: flag('Only the hosts that are stopped or being waited for.'),
    forget: repeatable(
      'HOST',
      "Clear this host's stop, back-off and robots.txt. Can be repeated.",
      typedHost,
    ),
    stateDir: { ...doorOptions.stateDir, heading: undefined, isRare: false },
  },
  async run({ options, operands, output, report }) {
    if (operands.length > 0) throw new UsageError(`unexpected operand ${quote(operands[0]!)}`);
    const store = await openStore(options);
    try {
      for (const host of options.forget) {
        if (!(await forgetHost(store, host))) report.warn(`nothing is known of ${quote(host)}`);
      }
      if (options.forget.length > 0) return;
      for await (const hosts of listHosts(store)) {
        await output.write(options.stopped ? hosts.filter((host) => host.retry_at) : hosts);
      }
    } finally {
      await store.close();
    }
  },
});
