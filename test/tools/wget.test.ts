import t from 'tap';
import { sh } from '../support/run.ts';
import { redirect, serve } from '../support/server.ts';

t.test('reads what wget writes', async (t) => {
  const { origin } = await serve(t, {
    '/': '<title>Home</title><a href=/old>a</a><a href=/gone>b</a>',
    '/old': redirect('/new'),
    '/new': (_request, reply) => {
      reply.writeHead(200, { 'content-type': 'text/html; charset=windows-1251' }).write('<title>');
      reply.end(Buffer.from([0xe4, 0xe0]));
    },
  });
  const { records, status } = await sh(
    `wget -q -r --no-proxy --warc-file=site ${origin}/; extract site.warc.gz`,
  );
  t.same(
    records.map(({ url, title, error }) => `${new URL(url).pathname} ${error?.code ?? title}`),
    ['/ Home', '/new да', '/gone not_found'],
  );
  t.equal(status, 0);
});
