/**
 * Serves the site beside this file on loopback while a command runs, and gives it the address as $URL.
 * Usage: [PORT=N] node serve.mjs COMMAND [ARGUMENT]...
 */
import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import process from 'node:process';
import { URL } from 'node:url';

const TYPES = { '.txt': 'text/plain', '.js': 'text/javascript', '.json': 'application/json' };

const server = createServer(async (request, response) => {
  const path = new URL(request.url, 'http://site').pathname.replace(/\/$/, '/index.html');
  const body = await readFile(new URL(`site${path}`, import.meta.url)).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(path)] ?? 'text/html' }).end(body);
});

server.listen(process.env.PORT ?? 0, '127.0.0.1', () => {
  const [command, ...words] = process.argv.slice(2);
  const env = { ...process.env, URL: `http://127.0.0.1:${server.address().port}/` };
  spawn(command, words, { env, stdio: 'inherit' }).on('exit', (status) => process.exit(status ?? 1));
});
