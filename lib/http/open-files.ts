/** Keeps requests and connections within the limit on open files (`ulimit -n`). */

/** So few fit under any limit that Node starts with, and a small job need not ask what the limit is. */
const ALWAYS_ALLOWED = 4;
/** Node's own files, the output, the databases and their journals. */
const KEPT_FREE = 40;
const PER_THREAD = 4;

let spare: number | undefined;

function spareFiles(): number {
  if (spare !== undefined) return spare;
  const { stdout } = process.getBuiltinModule('node:child_process').spawnSync('ulimit -n', { shell: true });
  const threads = process.getBuiltinModule('node:os').availableParallelism();
  return (spare = (Number(String(stdout)) || Infinity) - KEPT_FREE - PER_THREAD * threads);
}

/** A request may have four files open: its socket, its download, that file's lock, and its copy for the archive. */
export function mayStartRequest(inFlight: number): boolean {
  return inFlight < ALWAYS_ALLOWED || 4 * (inFlight + 1) <= spareFiles();
}

/** Idle connections get the files that the requests in flight cannot need. Locks, taken earlier, keep their quarter. */
export function mayKeepIdle(idle: number, inFlight: number): boolean {
  return idle <= ALWAYS_ALLOWED || idle + 3 * inFlight <= 0.75 * spareFiles();
}
