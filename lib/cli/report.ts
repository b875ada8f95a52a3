import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import type logUpdate from 'log-update';
import { withoutDatabasePasswords } from '../base/errors.ts';
import { withVisibleControls } from '../base/terminal.ts';
import { describeFailures } from '../records/failures.ts';

const STDERR = 2;
const PROGRESS_INTERVAL_MS = 250;
const MAX_BAD_LINES_NAMED = 100;

/** Everything that a command says on stderr, and the exit status that follows from it. */
export class Report {
  quiet = false;
  private badInputs = 0;
  private hasFailed = false;
  private hasWorkLeft = false;
  private readonly failures = new Map<string, number>();
  private progressTimer?: NodeJS.Timeout;
  private progressLine?: typeof logUpdate;

  constructor(private readonly commandName: string) {}

  /** Says it even under `--quiet`. */
  error(message: string): void {
    this.progressLine?.clear();
    const line = `${this.commandName}: ${withVisibleControls(withoutDatabasePasswords(message))}\n`;
    try {
      writeSync(STDERR, line);
    } catch {
      // A full or closed stderr is no reason to lose the data on stdout.
    }
  }

  warn(message: string): void {
    if (!this.quiet) this.error(message);
  }

  /** Names input that was passed over. The command goes on, and exits with 1. */
  badInput(message: string): void {
    if (++this.badInputs <= MAX_BAD_LINES_NAMED) this.error(message);
  }

  /** Counts failure records for the closing line. */
  countFailure(code: string, count = 1): void {
    this.failures.set(code, (this.failures.get(code) ?? 0) + count);
  }

  /** Asks for exit status 1, for a reason that a record gives. */
  fail(): void {
    this.hasFailed = true;
  }

  /** Asks for exit status 75: the same command has more to do later. */
  workLeft(): void {
    this.hasWorkLeft = true;
  }

  /** Keeps one line of progress up to date, if stderr is a terminal. */
  showProgress(describe: () => string): void {
    if (this.quiet || !isatty(STDERR)) return;
    clearInterval(this.progressTimer);
    this.progressTimer = setInterval(() => {
      void import('log-update').then(({ createLogUpdate }) => {
        if (!this.progressTimer) return;
        this.progressLine ??= createLogUpdate(process.stderr, { showCursor: true });
        this.progressLine(`${this.commandName}: ${withVisibleControls(describe().replace(/\s+/g, ' '))}`);
      });
    }, PROGRESS_INTERVAL_MS).unref();
  }

  /** Takes the progress line off the terminal until its next update. */
  clearProgress(): void {
    this.progressLine?.clear();
  }

  /** Writes the closing lines, and returns the exit status. */
  finish(): number {
    clearInterval(this.progressTimer);
    this.progressTimer = undefined;
    this.clearProgress();
    if (this.badInputs > MAX_BAD_LINES_NAMED) {
      this.error(`${this.badInputs - MAX_BAD_LINES_NAMED} more bad lines`);
    }
    if (this.failures.size > 0) this.warn(describeFailures(this.failures));
    if (this.badInputs > 0 || this.hasFailed) return 1;
    return this.hasWorkLeft ? 75 : 0;
  }
}
