/**
 * undici's HTTP parser is WebAssembly, compiled at the first connection. V8 would go on to optimise its one huge
 * function, which takes 60 ms and 35 MB, saves no time even in a long run, and holds up the exit.
 */
const FLAGS = ['wasm-dynamic-tiering', 'wasm-tier-up', 'wasm-lazy-compilation'];

let isCompiled = false;

/** The flags are put back at once: Node's own compiled code is valid only with the flags that it was made with. */
export function withQuickParser(connect: () => void): void {
  if (isCompiled) return connect();
  isCompiled = true;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  for (const flag of FLAGS) setFlagsFromString(`--no-${flag}`);
  try {
    connect();
  } finally {
    for (const flag of FLAGS) setFlagsFromString(`--${flag}`);
  }
}
