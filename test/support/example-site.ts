/** The bundled site, with the other files that the manual's examples ask for. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pdfOf } from './pdf.ts';
import { root } from './run.ts';
import { NOT_FOUND, type Handler } from './server.ts';

export const EXAMPLES = join(root, 'man/examples');
export const EXAMPLE_PAGES = 6;

export const exampleSite: Handler = ({ url, headers }) => {
  const typed = (type: string, body: string | Buffer) => ({ headers: { 'content-type': type }, body });
  if (url === '/paper.pdf') return typed('application/pdf', pdfOf([['On moths']]));
  if (url === '/sitemap.xml')
    return typed('application/xml', `<urlset><url><loc>http://${headers.host}/</loc></url></urlset>`);
  const file = join(EXAMPLES, 'site', url!.replace(/\/$/, '/index.html'));
  return existsSync(file)
    ? typed(file.endsWith('.txt') ? 'text/plain' : 'text/html', readFileSync(file))
    : NOT_FOUND;
};
