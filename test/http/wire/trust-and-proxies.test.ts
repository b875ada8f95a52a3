import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import t from 'tap';
import { certificate } from '../../support/certificates.ts';
import { outcomes } from '../../support/door.ts';
import { sh, tempDir } from '../../support/run.ts';
import { serve } from '../../support/server.ts';

async function serveTls(t, issuer) {
  const server = createServer(await certificate(['site.test', '127.0.0.1'], issuer), (_, reply) =>
    reply.end('page'),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.teardown(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${server.address().port}/`;
}

t.test('authorities', async (t) => {
  const cwd = tempDir();
  const [office, root] = [await certificate(['office.test']), await certificate(['root.test'])];
  const intermediate = await certificate(['intermediate.test'], root);
  for (const [name, { cert }] of Object.entries({ office, root, intermediate }))
    writeFileSync(join(cwd, name), cert);
  const [atOffice, atRoot, incomplete] = await Promise.all(
    [office, root, intermediate].map((issuer) => serveTls(t, issuer)),
  );
  const fetch = async (words: string, NODE_EXTRA_CA_CERTS?: string) =>
    (await sh(`fetch-polite ${words}`, { cwd, env: { NODE_EXTRA_CA_CERTS } })).records;

  t.same(
    outcomes(await fetch(`--ca-file root ${atOffice} ${atRoot}`, 'office')),
    [200, 200],
    'both are trusted',
  );
  t.same(outcomes(await fetch(`--ca-file root ${atOffice}`)), ['bad_certificate']);
  const [{ error }] = await fetch(incomplete, 'root');
  t.match(error, {
    code: 'bad_certificate',
    message: /leaves out an intermediate certificate.* give it to --ca-file/,
  });
  t.same(outcomes(await fetch(`--ca-file intermediate ${incomplete}`)), [200], 'the advice works');
});

t.test('ALL_PROXY', async (t) => {
  const [site, all, own] = await Promise.all(['direct', 'all', 'own'].map((name) => serve(t, () => name)));
  const socks = all.origin.replace('http://', 'socks5h://ann:hunter22@');
  for (const [env, body] of [
    [{ ALL_PROXY: all.origin }, 'all'],
    [{ all_proxy: all.origin.slice(7), ALL_PROXY: own.origin }, 'all'],
    [{ ALL_PROXY: socks, http_proxy: own.origin }, 'own'],
    [{ ALL_PROXY: all.origin, https_proxy: own.origin }, 'all'],
    [{ ALL_PROXY: socks, NO_PROXY: '127.0.0.1' }, 'direct'],
  ] as const) {
    const { records } = await sh(`fetch-polite ${site.origin}`, { env });
    t.same(
      records.map((record) => record.body),
      [body],
      JSON.stringify(env),
    );
  }

  const before = site.requests.length;
  for (const command of ['fetch-polite', 'fetch-files', 'crawl', 'robots-check']) {
    for (const NO_PROXY of [undefined, 'other.test']) {
      const { status, stderr, stdout } = await sh(`${command} ${site.origin}`, {
        env: { ALL_PROXY: socks, NO_PROXY },
      });
      t.same([status, stdout], [2, ''], command);
      t.match(stderr, 'ALL_PROXY is not an http or https URL');
      t.notMatch(stderr, 'hunter22');
    }
  }
  t.equal(site.requests.length, before, 'no request goes around the proxy');
});
