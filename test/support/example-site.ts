/** The bundled site, with the other files that the manual's examples ask for. */
import { existsSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { pdfOf } from './pdf.ts';
import { root } from './run.ts';
import { NOT_FOUND, redirect, type Handler } from './server.ts';

export const EXAMPLES = join(root, 'man/examples');
export const EXAMPLE_PAGES = 6;

const TYPES = { '.txt': 'text/plain', '.js': 'text/javascript', '.json': 'application/json' };

const PIERIDS = {
  '/pieridae/': `<h1>Pieridae Swainson, 1820</h1>
    <ul id=genera><li><a href=aporia><i>Aporia</i></a><li><a href=belenois><i>Belenois</i></a></ul>`,
  '/pieridae/aporia': '<ul><li class=species>A. crataegi (Linnaeus, 1758)</ul>',
  '/pieridae/belenois': '<ul><li class=species>B. aurota (Fabricius, 1793)</ul>',
};

export const exampleSite: Handler = ({ url, method, headers }) => {
  const typed = (type: string, body: string | Buffer) => ({ headers: { 'content-type': type }, body });
  if (url! in PIERIDS) return PIERIDS[url!];
  if (url === '/paper.pdf') return typed('application/pdf', pdfOf([['On moths']]));
  if (url === '/sitemap.xml')
    return typed('application/xml', `<urlset><url><loc>http://${headers.host}/</loc></url></urlset>`);
  if (url === '/login' && method === 'POST')
    return { headers: { 'set-cookie': 'member=yes' }, body: '<a href=/logout>Log out</a>' };
  if (url === '/login')
    return '<form method=post><input name=user><input type=password name=password></form>';
  if (url === '/members/') return headers.cookie ? '<h1>Members</h1><p>We meet at dusk.' : redirect('/login');
  const file = join(EXAMPLES, 'site', url!.split('?')[0]!.replace(/\/$/, '/index.html'));
  return existsSync(file) ? typed(TYPES[extname(file)] ?? 'text/html', readFileSync(file)) : NOT_FOUND;
};
