/** PHP for the sites that the tests start, with no means of making a connection except to its database. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { linesOf, until } from '../run.ts';

export type Test = { teardown(close: () => unknown): void };

const NETWORK_FUNCTIONS = `fsockopen pfsockopen stream_socket_client socket_connect socket_sendto ftp_connect curl_exec
  curl_multi_exec gethostbyname gethostbynamel gethostbyaddr dns_get_record checkdnsrr getmxrr mail`;
const SETTINGS = [
  `disable_functions=${NETWORK_FUNCTIONS.split(/\s+/).join(',')}`,
  'allow_url_fopen=0',
  'opcache.revalidate_freq=0',
  'display_errors=0',
  'log_errors=1',
  'error_reporting=E_ALL&~E_DEPRECATED',
].flatMap((setting) => ['-d', setting]);

/** Runs scripts and a server in `folder`. Of the environment they get only PATH and `variables`. */
export function phpIn(folder: string, variables: Record<string, string> = {}) {
  const options = { cwd: folder, env: { PATH: '/usr/bin:/bin', SITE_FOLDER: folder, ...variables } };

  async function run(args: string[], input = ''): Promise<string> {
    const running = promisify(execFile)('php', [...SETTINGS, ...args], { ...options, maxBuffer: 2 ** 26 });
    running.child.stdin!.end(input);
    return (await running).stdout;
  }

  /** `router` answers every request, and notes it in requests.log. */
  async function serve(t: Test, port: number, documentRoot: string, router: string) {
    const requestLog = join(folder, 'requests.log');
    writeFileSync(requestLog, '');
    let kill = async () => {};
    async function restart() {
      await kill();
      const address = ['-S', `127.0.0.1:${port}`, '-t', documentRoot, router];
      const child = spawn('php', [...SETTINGS, ...address], {
        ...options,
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      let log = '';
      child.stderr.on('data', (text) => (log += text));
      const onExit = () => child.kill();
      process.on('exit', onExit);
      kill = async () => {
        process.off('exit', onExit);
        if (child.kill()) await once(child, 'exit');
      };
      await until(() => {
        if (child.exitCode !== null) throw new Error(`the server did not start:\n${log}`);
        return log.includes('started');
      });
    }
    t.teardown(() => kill());
    await restart();
    return {
      url: `http://127.0.0.1:${port}/`,
      stop: () => kill(),
      /** Stops it if it runs, and starts it on the same port. */
      restart,
      /** The paths and queries asked for since the last call. */
      takeRequests() {
        const requests = linesOf(readFileSync(requestLog, 'utf8'));
        writeFileSync(requestLog, '');
        return requests;
      },
    };
  }

  return { run, serve };
}
