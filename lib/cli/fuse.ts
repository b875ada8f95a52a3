/** Tells where `frontier run` can put the command of fused.ts at the head of a pipeline. */
import { UsageError } from '../base/errors.ts';
import { builtPath } from '../base/paths.ts';
import { commonOptions } from './command.ts';
import { extractOptions } from './options/extract.ts';
import { doorOptions } from './options/http.ts';
import { flag } from './options/kinds.ts';
import { linkOptions } from './options/links.ts';
import { parseArguments } from './options/parse.ts';

export const TABLES = [
  doorOptions,
  { ...linkOptions, keep: flag('') },
  { ...extractOptions, fields: commonOptions.fields },
] as const;

/** A word in which the shell has nothing to expand. */
const WORD = String.raw`(?:[\w@%+=:,./-]|'[^']*'|"(?:[^"$\x60\\]|\\[^"]|\$(?="))*")+`;
const HEAD = new RegExp(
  String.raw`^\s*${['fetch-polite', 'links', 'extract'].map((name) => String.raw`${name}((?:[ \t]+${WORD})*)`).join(String.raw`[ \t]*\|\s*`)}(?=\s*$|[ \t]*\|(?![|&]))`,
);

/** The pipeline with its head as one command, if that is these three with only the options that it knows. */
export function fused(pipeline: string): string {
  const [head, ...parts] = HEAD.exec(pipeline) ?? [];
  const wordsOf = (part: string): string[] =>
    Array.from(part.match(new RegExp(WORD, 'g')) ?? [], (word) =>
      word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'),
    );
  try {
    const parsed = parts.map((part, at) => parseArguments(TABLES[at]!, wordsOf(part)));
    if (!head || parsed.some(({ operands }) => operands.length > 0) || !wordsOf(parts[1]!).includes('--keep'))
      return pipeline;
  } catch (error) {
    // The command itself knows the option, or says what is wrong with it.
    if (error instanceof UsageError) return pipeline;
    throw error;
  }
  return `'${builtPath('workers/fused.js').replaceAll("'", String.raw`'\''`)}'${parts.join('')}${pipeline.slice(head.length)}`;
}
