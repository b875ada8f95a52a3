/** Every service that the manual's examples ask, on one server. */
import { createHash } from 'node:crypto';
import { json, openalex, type Api } from './apis.ts';
import { pdfOf } from './pdf.ts';

const BOOK = pdfOf([['On moths']]);

export const exampleApis: Api = (asked) => {
  const { path, params, headers } = asked;
  if (path === '/services/search/v1/scrape') return json({ items: [{ identifier: 'item0' }], total: 1 });
  if (path === '/metadata/item0') {
    const md5 = createHash('md5').update(BOOK).digest('hex');
    return json({
      metadata: { identifier: 'item0' },
      files: [{ name: 'item0.pdf', format: 'Text PDF', md5 }],
    });
  }
  if (path === '/download/item0/item0.pdf')
    return { headers: { 'content-type': 'application/pdf' }, body: BOOK };
  if (path === '/sparql') {
    const bindings = [...params.get('query')!.matchAll(/"(.*?)"/g)].map(([, value], n) => ({
      name: { type: 'literal', value },
      item: { type: 'uri', value: `https://example.org/Q${n}` },
    }));
    return json({ head: { vars: ['name', 'item'] }, results: { bindings } });
  }
  if (path === '/v2/species/match') {
    return json({ usage: { name: params.get('scientificName') }, diagnostics: { matchType: 'EXACT' } });
  }
  if (path === '/v1/speeches') {
    if (headers.authorization !== 'Bearer an-example-key') return { status: 401 };
    const page = Number(params.get('cursor'));
    return json({ data: [{ id: `speech${page}` }], meta: { count: 2, next: page === 0 ? '1' : null } });
  }
  return /^\/(?:works|pdf\/)/.test(path) ? openalex(5)(asked) : { status: 404 };
};
