/** Errors that are the user's to fix. A command prints their message alone, with no stack trace. */

/** Unreadable input, or a file or server that cannot be used: exit status 1. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Options or operands that make no sense: exit status 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** Nothing is wrong that waiting will not cure: exit status 75. */
export class TryLaterError extends Error {
  override readonly name = 'TryLaterError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** The plain words of a system error: "no such file or directory" for `ENOENT: no such file…, open 'x'`. */
export function reasonOf(error: unknown): string {
  return /^E[A-Z]+: ([^,]+)/.exec(messageOf(error))?.[1] ?? messageOf(error);
}

const DATABASE_PASSWORD = /^((?:postgres(?:ql)?|mariadb|mysql):\/[^:?]*)(?::.*(?=@))?([^?]*).*/is;

export function isDatabaseUrl(text: string): boolean {
  return DATABASE_PASSWORD.test(text);
}

/** For a message that may repeat a database URL which was given in the place of something else. */
export function withoutDatabasePasswords(message: string): string {
  return message.replace(/[^\s"']+/g, (word) => word.replace(DATABASE_PASSWORD, '$1$2'));
}

/** Quotes outside text for a message: short, on one line, and free of terminal control codes and database passwords. */
export function quote(text: string, maxLength = 60): string {
  text = text.replace(DATABASE_PASSWORD, '$1$2');
  const shown = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return JSON.stringify(shown).replace(/[\x7f-\x9f]/g, '\ufffd');
}
