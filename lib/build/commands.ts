import { readdirSync } from 'node:fs';
import type { Command } from '../cli/command.ts';

export const commandNames: string[] = readdirSync('cmd').map((file) => file.replace(/\.ts$/, ''));

export async function loadCommand(name: string): Promise<Command> {
  const module = (await import(`../../cmd/${name}.ts`)) as { default: Command };
  return module.default;
}
