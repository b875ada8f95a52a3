/** Runs a command as a process: arguments, signals, messages and the exit status. */
import manifest from '../../package.json' with { type: 'json' };
import { codeOf, InputError, messageOf, TryLaterError, UsageError } from '../base/errors.ts';
import { LOOP_FIELDS, loopSocket } from '../run/shell/protocol.ts';
import { optionsOf, type Command } from './command.ts';
import { fullHelp, shortHelp } from './options/help.ts';
import { Output } from './output.ts';
import { parseArguments } from './options/parse.ts';
import { Report } from './report.ts';
import { CLOSED_PIPE_STATUS, Stdout } from './stdout.ts';

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 };
/** `timeout` signals a command twice, directly and through its group; only a later signal means "now". */
const REPEAT_SIGNAL_MS = 1000;
const STALLED_READER_MS = 5000;
const LINGER_MS = 30;

export async function main(command: Command): Promise<void> {
  const other = command.delegate?.(process.argv.slice(2));
  if (other) {
    process.argv.splice(1, 2, other);
    await import(other);
    return;
  }
  const report = new Report(command.name);
  const stdout = new Stdout(() => report.clearProgress());
  const signal = watchSignals(stdout);
  let errorStatus: number | undefined;
  try {
    await execute(command, report, stdout, signal);
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) errorStatus = explain(error, command, report);
  }
  const status = report.finish();
  exit(errorStatus ?? (signal.aborted ? (signal.reason as Interruption).status : status));
}

/** `process.exit` can wait for ever for a compiler thread that waits for a garbage collection, so we run out of work. */
function exit(status: number): void {
  process.exitCode = status;
  // An input that is still open keeps the process alive. By then the compilers are idle.
  setTimeout(() => process.exit(status), LINGER_MS).unref();
}

async function execute(command: Command, report: Report, stdout: Stdout, signal: AbortSignal): Promise<void> {
  const parsed = parseArguments(optionsOf(command), process.argv.slice(2));
  const { help, version, quiet, plain, format, fields } = parsed.options;
  if (help || version) {
    const helpText = process.argv.includes('--help') ? fullHelp : shortHelp;
    await stdout.write(
      help ? helpText(command, optionsOf(command)) : `${command.name} ${manifest.version}\n`,
    );
    return stdout.flush();
  }
  report.quiet = quiet;
  const isInLoop = loopSocket() !== undefined;
  const output = new Output(
    {
      format: plain ? 'plain' : format,
      mainField: command.mainField,
      // Inside `frontier run`, dropping these fields would silently end the crawl.
      fields: fields && isInLoop ? [...new Set([...fields, ...LOOP_FIELDS])] : fields,
    },
    command.writesFailures ?? false,
    stdout,
    (message) => report.warn(message),
  );
  try {
    await command.run({
      ...parsed,
      output,
      report,
      signal,
      isInLoop,
      warn: (message) => report.warn(message),
      onBadInput: (message) => report.badInput(message),
      onFailure: (code) => report.countFailure(code),
    });
  } finally {
    await output.close();
  }
}

class Interruption extends Error {
  constructor(readonly status: number) {
    super('interrupted');
  }
}

function watchSignals(stdout: Stdout): AbortSignal {
  const controller = new AbortController();
  let firstSignalAt: number | undefined;
  for (const [name, number] of Object.entries(SIGNAL_NUMBERS)) {
    process.on(name, () => {
      const status = 128 + number;
      const signalledAt = (firstSignalAt ??= performance.now());
      if (performance.now() - signalledAt > REPEAT_SIGNAL_MS) process.exit(status);
      controller.abort(new Interruption(status));
      setInterval(() => {
        const stalledFor = performance.now() - Math.max(signalledAt, stdout.lastProgress);
        if (process.stdout.writableLength > 0 && stalledFor > STALLED_READER_MS) process.exit(status);
      }, 500);
    });
  }
  return controller.signal;
}

function explain(error: unknown, command: Command, report: Report): number {
  if (error instanceof UsageError) {
    report.error(`${error.message} (see ${command.name} --help)`);
    return 2;
  }
  // Whoever would have read the output is gone.
  if (codeOf(error) === 'EPIPE') return CLOSED_PIPE_STATUS;
  const isExpected = error instanceof InputError || error instanceof TryLaterError || codeOf(error);
  report.error(isExpected || !(error instanceof Error) ? messageOf(error) : `internal error: ${error.stack}`);
  return error instanceof TryLaterError ? 75 : 1;
}
