import { readdirSync } from 'node:fs';
import type { Command } from '../cli/command.ts';

export const commandNames: string[] = readdirSync('cmd').map((file) => file.replace(/\.ts$/, ''));

export const loadCommand = async (name: string): Promise<Command> =>
  ((await import(`../../cmd/${name}.ts`)) as { default: Command }).default;
