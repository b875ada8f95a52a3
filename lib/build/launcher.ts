/** All that an executable or a worker's script holds: it runs its bundle from bytecode, which saves compiling it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

declare const BUNDLE_NAME: string;

const filename = join(__dirname, '../bundles', `${BUNDLE_NAME}.js`);
// V8 passes over bytecode that another of its versions made.
const cachedData = readFileSync(`${filename}.bytecode`);
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
const run = script.runInThisContext() as (require: NodeJS.Require, filename: string) => void;
run(require, filename);
