import t from 'tap';
import { SERVICES } from '../../../lib/stages/apis/index.ts';
import { Client } from '../../../lib/stages/apis/client.ts';
import { walk } from '../../../lib/stages/apis/walk.ts';
import type { Query } from '../../../lib/stages/apis/types.ts';
import type { Door, WebRequest } from '../../../lib/http/types.ts';
import { requestFor } from '../../../lib/stages/fetch/request.ts';

/** Walks a JSON API behind a door that opens no connection, so that it can seem to have any address. */
async function resultsFrom(ip: string, query: Query, answer: (params: URLSearchParams) => unknown) {
  const request = async ({ url }: WebRequest) => {
    const body = Buffer.from(JSON.stringify(answer(new URL(url).searchParams)));
    return { url, ip, body, status: 200, headers: {}, fetchedAt: new Date().toISOString() };
  };
  const baseUrl = 'https://api.example/';
  const client = new Client(SERVICES.json, { request } as Door, { baseUrl });
  const listing = SERVICES.json.plan(query, { baseUrl, hasInputs: false, limit: Infinity }).listing([]);
  const results = [];
  for await (const step of walk(listing, client, undefined, () => {})) results.push(...step.results);
  return results;
}

t.test('a private address from a public service is not taken for one that the user wrote', async (t) => {
  const links = [
    { pdf_url: 'http://10.0.0.1/a.pdf' },
    { url: 'localhost:8080/a' },
    { url: 'https://example.org/' },
  ];
  const guarded = async (ip: string) =>
    (await resultsFrom(ip, {}, () => links)).map(
      (result) => requestFor({ url: '', ...result }).isFromPublicPage,
    );
  t.same(await guarded('93.184.216.34'), [true, true, false]);
  t.same(await guarded('127.0.0.1'), [false, false, false]);
});

t.test('pages that lead round in a circle end the walk', async (t) => {
  const circle = (params: URLSearchParams) => {
    const n = Number(params.get('cursor'));
    return { items: [n], next: n === 11 ? 5 : n + 1 };
  };
  await t.rejects(
    resultsFrom('127.0.0.1', { items: 'items', paging: 'cursor', next: 'next' }, circle),
    /does not advance/,
  );
});
