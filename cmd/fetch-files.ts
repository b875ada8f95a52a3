import { defineCommand } from '../lib/cli/command.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { withDoor, writeFetched } from '../lib/cli/door.ts';
import { flag, localPath, names } from '../lib/cli/options/kinds.ts';
import { checkFiles } from '../lib/stages/files/check.ts';
import { downloadFiles } from '../lib/stages/files/index.ts';
import { FILE_LIST } from '../lib/stages/files/wanted.ts';
import { readList, urlsFromOperands } from '../lib/records/read/lists.ts';
import { formatBytes } from '../lib/base/quantities.ts';

export default defineCommand({
  name: 'fetch-files',
  usage: ['[OPTION]... [URL]...', '--check [OPTION]... [FILE]...'],
  description: `Downloads the URLs given, or those on standard input, into a folder, and writes a record for each with
    its path, size and SHA-256. A file gets its name only once its length, type and checksum are verified. Run
    again, it skips what it has and continues partial files. Memory is flat at any size of file.`,
  examples: [
    'fetch-files --dir data < urls.txt',
    'fetch-api openalex --search moths | fetch-files --dir pdf --expect pdf',
    'fetch-files --check pdf/*.pdf',
  ],
  mainField: 'path',
  writesFailures: true,
  options: {
    dir: localPath('DIR', 'The folder for the files, which is made if need be; else the current one.'),
    expect: names('TYPE', 'The real type that a file must have, such as `pdf`, or `jpg,png`, or `any`.'),
    check: flag(
      'Make no request: read the files that are on disk, and exit with 1 if any is wrong or missing.',
    ),
    retryFailed: flag('Ask again for the files that an earlier run found to fail for good.'),
    ...doorOptions,
  },
  async run(context) {
    const { operands, options, report, signal } = context;
    const isFromStdin = operands.every((operand) => operand === '-');
    const inputs = isFromStdin ? readList([], context, FILE_LIST) : urlsFromOperands(operands, context);
    if (options.check) {
      const isUrl = (operand: string): boolean => /^https?:/i.test(operand);
      const named = operands.map((operand) => (isUrl(operand) ? { url: operand } : { path: operand }));
      const checked = checkFiles(isFromStdin ? inputs : [named], {
        // The name of a file says where it is.
        dir: isFromStdin || operands.some(isUrl) ? options.dir : undefined,
        expect: options.expect,
        signal,
        onBadFile: () => report.fail(),
      });
      return writeFetched(checked, context);
    }
    await withDoor(context, (door, loop) => {
      let latest: [place: string, bytes: number, total?: number] | undefined;
      const records = downloadFiles(inputs, door, {
        ...options,
        onProgress: (...progress) => (latest = progress),
      });
      return writeFetched(records, context, door, loop, () => {
        const [place, bytes = 0, total] = latest ?? [];
        latest = undefined;
        return place && `${place}: ${formatBytes(bytes)}${total ? ` of ${formatBytes(total)}` : ''}`;
      });
    });
  },
});
