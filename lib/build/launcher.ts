/** All that an executable or the workers' script holds. It runs a bundle from bytecode, which saves compiling it. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { bytecodePath } from './bytecode.ts';

declare const BUNDLE_NAME: string;
declare const LEAST_NODE: number;

if (parseInt(process.versions.node) < LEAST_NODE) {
  console.error(`${BUNDLE_NAME}: Node ${process.version} is too old; install Node ${LEAST_NODE} or later`);
  process.exit(1);
}
const filename = join(__dirname, '../bundles', `${BUNDLE_NAME}.js`);
const bytecode = bytecodePath(filename);
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
(script.runInThisContext() as (require: NodeJS.Require, filename: string) => void)(require, filename);
