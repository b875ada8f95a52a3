/** nginx on loopback, serving the real sites and the generated ones. */
import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { home } from './measure.ts';

export const SITES = ['pg', 'py', 'hb', 'sqlite', 'pg10'] as const;
/** `heavySite` makes the last one, if it has the data. */
const SERVED = [...SITES, 'heavy'] as const;
export type SiteName = (typeof SERVED)[number];

const port = (site: SiteName, block: number) => 18_000 + 10 * block + SERVED.indexOf(site);
export const plainUrl = (site: SiteName) => `http://127.0.0.1:${port(site, 0)}/index.html`;
export const secureUrl = (site: SiteName) => `https://127.0.0.1:${port(site, 1)}/index.html`;
export const slowUrl = (site: SiteName) => `http://127.0.0.1:${port(site, 2)}/index.html`;
export const LATENCY_MS = 50;

/** `/p/N` links to the ten pages whose number is N and one more digit. */
export const generatedUrl = (digits: number) => `http://127.0.0.1:18030/${digits}/p`;
export const MANY_HOSTS = Array.from(
  { length: 500 },
  (_, n) => `127.1.${Math.floor(n / 250)}.${(n % 250) + 1}:18040`,
);
export const manyHostsLog = join(home, 'nginx/hosts.log');

function configuration() {
  const text = `<title>Page $page</title><p>${'Some words about the page. '.repeat(20)}</p>`;
  const links = Array.from({ length: 10 }, (_, digit) => `<a href=p\${page}${digit}>more</a>`).join('');
  const generated = [4, 5, 6].map(
    (digits) => `location ~ "^/${digits}/p(?<page>\\d{0,${digits - 1}})$" { return 200 "${text}${links}"; }
      location ~ "^/${digits}/p(?<page>\\d{${digits}})$" { return 200 "${text}"; }`,
  );
  const sites = SERVED.map(
    (site) => `server { listen 127.0.0.1:${port(site, 0)}; root ${home}/sites/${site}; }
      server { listen 127.0.0.1:${port(site, 1)} ssl; root ${home}/sites/${site}; gzip on; }`,
  );
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path temp;`,
  );
  return `daemon off; master_process off; pid nginx.pid; error_log stderr crit; worker_rlimit_nofile 8192;
    events { worker_connections 4096; }
    http {
      types { text/html html; } default_type text/html; sendfile on; keepalive_requests 10000000; access_log off;
      ssl_certificate ${home}/server.pem; ssl_certificate_key ${home}/server.key; ${folders.join(' ')}
      log_format arrivals '$server_addr $msec';
      ${sites.join('\n')}
      server { listen 127.0.0.1:18030; ${generated.join('\n')} }
      server { ${MANY_HOSTS.map((host) => `listen ${host};`).join(' ')} access_log ${manyHostsLog} arrivals;
        location = /robots.txt { return 404; } location / { return 200 "<p>A page."; } }
    }`;
}

/** Returns a function that stops them. */
export async function startServers() {
  const folder = join(home, 'nginx');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'nginx.conf'), configuration());
  writeFileSync(manyHostsLog, '');
  const nginx = spawn('nginx', ['-p', folder, '-e', 'stderr', '-c', 'nginx.conf'], { stdio: 'inherit' });
  const slowServers = SITES.map((site) =>
    createServer(async ({ url }, response) => {
      const file = readFile(join(home, 'sites', site, url!)).catch(() => undefined);
      const [body] = await Promise.all([file, setTimeout(LATENCY_MS)]);
      response
        .writeHead(body ? 200 : 404, { 'content-type': 'text/html', 'content-length': body?.length ?? 0 })
        .end(body);
    }).listen(port(site, 2), '127.0.0.1'),
  );
  await setTimeout(500);
  if (nginx.exitCode !== null) throw new Error('nginx did not start');
  return () => {
    nginx.kill();
    for (const server of slowServers) server.close();
  };
}
