/** Replays recorded responses of the real services to fetch-api. */
import { readdirSync, readFileSync } from 'node:fs';
import t from 'tap';
import { serveApi } from '../support/apis.ts';

const folder = `${process.env.SHARED}/apis`;
const ALL_SO_FAR = (count: number, of: number) => ({ count, stderr: `after ${count} of ${of} records` });
const NOTHING = { count: 0 };
const refusal = (stderr: string, status = 1) => ({ count: 0, status, stderr });
const ASK = "sparql --query 'ASK {}'";
const BERLIN = { count: 3, first: { name: '"Annot" (Annot Jacobi)', birth: '1894-12-27' } };
const LISP = { count: 3, first: { item: 'http://www.wikidata.org/entity/Q4544975', label: '*Lisp' } };
const NOT_FOUND = { count: 1, first: { error: { code: 'not_found' } }, stderr: '1 failed' };

interface Outcome {
  count: number;
  first?: object;
  status?: number;
  stderr?: string;
}

/** The recordings to serve in turn, the command, and what must come of it. Only as many requests are allowed. */
const CASES: [string, string, Outcome][] = [
  [
    'crossref/cursor-page-1 crossref/cursor-page-2',
    'crossref --search widget --page-size 20',
    { count: 40, stderr: 'after 40 of', first: { doi: /^10\.1007\//, title: /widget/i } },
  ],
  [
    'crossref/cursor-invalid-404',
    'crossref --search widget',
    refusal('Cursor specified but it is invalid', 75),
  ],
  ['crossref/cursor-invalid-500-old', 'crossref --search x', refusal('Response Exception', 75)],
  [
    'crossref/search-select-polite',
    'crossref --search ecology --select title --limit 20',
    { count: 20, first: { doi: '10.1093/obo/9780199830060-0238', title: 'Communicating Ecology' } },
  ],
  ['crossref/search-empty', 'crossref --search adfaaf', NOTHING],
  [
    'crossref/work',
    'crossref 10.1371/journal.pone.0033693',
    {
      count: 1,
      first: {
        id: '10.1371/journal.pone.0033693',
        title: /^Methylphenidate/,
        authors: ['Shankar Sadasivan'],
        year: 2012,
        pdf_url: null,
        volume: '7',
      },
    },
  ],
  ['crossref/work-404', 'crossref 10.1371/notarealdoi', NOT_FOUND],
  ['crossref/rows-invalid-400', 'crossref --entity funders', refusal('must be a positive integer')],
  [
    'crossref/parameter-not-allowed-400',
    'crossref --path works/10.1371/x --param query.author=c',
    refusal('does not support field query'),
  ],
  [
    'crossref/agency',
    'crossref --path works/10.1126/science.169.3946.635/agency',
    { count: 1, first: { message: { agency: { id: 'crossref' } } } },
  ],

  [
    'scopus/search-page-1-body-only',
    'scopus --search x --page 1',
    {
      count: 25,
      first: {
        id: '2-s2.0-85145343459',
        doi: '10.1515/9783110750584',
        authors: ['Sumithra M.G.'],
        year: 2022,
        url: 'scopus.com/inward/record',
      },
    },
  ],
  ['scopus/search-empty-body-only', 'scopus --search x', NOTHING],
  ['scopus/search-empty-xml', 'scopus --search x', NOTHING],
  ['scopus/bad-key-401-xml', 'scopus --search x', refusal('APIKey ************* with IP address')],
  [
    'scopus/bad-query-400-xml scopus/bad-query-400-xml',
    "scopus --search 'DOI('",
    refusal('Unable to translate query'),
  ],

  [
    'openalex/cursor-page-1',
    'openalex --search x',
    {
      count: 3,
      stderr: 'after 3 of',
      first: { id: /^https:\/\/openalex.org\/W\d+$/, doi: /^10\./, year: Number },
    },
  ],
  // It was trimmed from 25 results to 2.
  [
    'openalex/cursor-last-page',
    'openalex --filter x:y',
    // A list that ends short is asked for again, which the cap on requests here prevents.
    { count: 2, stderr: 'incomplete after 2 of 25 records: not tried' },
  ],
  [
    'openalex/select-page',
    'openalex --filter x:y --select ids',
    {
      count: 1,
      stderr: 'incomplete after 1 of 148174 records: not tried',
      first: { ids: { mag: '2162348455' } },
    },
  ],
  [
    'openalex/group-by',
    'openalex --param group_by=type',
    { count: 17, first: { key_display_name: 'article', count: 130804 } },
  ],
  [
    'openalex/bad-select-400',
    'openalex --select DOESNTEXIST W1775749144',
    refusal('DOESNTEXIST is not a valid select field'),
  ],
  [
    'openalex/rate-limit',
    'openalex --path rate-limit',
    { count: 1, first: { rate_limit: { resets_in_seconds: 41669 } } },
  ],
  ['openalex/bad-key-401', 'openalex --path rate-limit', refusal('API key not found')],
  [
    'openalex/list-keyless',
    'openalex --param sample=1 --verbose',
    { count: 1, stderr: '973 left of the quota', first: { doi: '10.3535/jf0-6x9-kpw' } },
  ],
  [
    'openalex/work-by-doi',
    "openalex '10.1890/0012-9658(2006)87[2832:TIOPMA]2.0.CO;2'",
    {
      count: 1,
      first: {
        id: 'https://openalex.org/W2030857676',
        authors: ['Andy Fenton'],
        year: 2006,
        pdf_url: null,
        abstract: /^\w+ \w+ \w+/,
      },
    },
  ],
  ['openalex/work-404', 'openalex 10.1046/j.1365-2699.2003.00795', NOT_FOUND],

  [
    'internet-archive/advancedsearch',
    'archive --path advancedsearch.php --items response.docs --total response.numFound --paging page',
    { count: 1, first: { identifier: 'stalinacriticals027965mbp' } },
  ],
  [
    'internet-archive/scrape-page-1-body-only',
    'archive --search x',
    { ...ALL_SO_FAR(100, 100), first: { id: '00-042-154' } },
  ],
  [
    'internet-archive/metadata-collection-body-only',
    'archive nasa',
    { count: 1, first: { id: 'nasa', mediatype: 'collection', restricted: false } },
  ],
  [
    'internet-archive/metadata-book-body-only',
    'archive journalofexpedit00ford',
    { count: 1, first: { authors: ['Ford, David, 1761-1835'], pdf_url: /\/journalofexpedit00ford\.pdf$/ } },
  ],
  [
    'internet-archive/metadata-book-body-only',
    'archive --files journalofexpedit00ford',
    {
      count: 24,
      first: {
        dest: 'journalofexpedit00ford/__ia_thumb.jpg',
        size: 13165,
        md5: 'ceb1164b8a859dc96a2e74cfe9a83191',
      },
    },
  ],

  [
    'wayback/cdx-page-1 wayback/cdx-page-2 wayback/cdx-last-empty',
    'wayback cnn.com',
    {
      count: distinctCaptures('cdx-page-1', 'cdx-page-2'),
      first: { captured_at: '2001-04-10T21:39:30Z', original: 'http://www.cnn.com:80/' },
    },
  ],
  [
    'wayback/cdx-single-page',
    'wayback nasa.gov',
    { count: distinctCaptures('cdx-single-page'), first: { timestamp: '19961231235847', length: 1811 } },
  ],
  [
    'wayback/cdx-blocked-403',
    'wayback https://nationalpost.com/health',
    { count: 1, stderr: '1 restricted' },
  ],
  [
    'wayback/replay-archived-429',
    'wayback --path web/20150129034904id_/x',
    { count: 1, first: { status: 429, body: 'Too Many Requests' } },
  ],
  [
    'wayback/replay-nearest-302 wayback/replay-archived-429',
    'wayback --path web/20150509080314id_/x',
    { count: 1, first: { url: '/web/20150503090125id_/' } },
  ],

  ['sparql/wikidata-select', ASK, LISP],
  ['sparql/wikidata-select-csv', ASK, LISP],
  ['sparql/virtuoso-select', ASK, BERLIN],
  ['sparql/virtuoso-select-xml', ASK, BERLIN],
  ['sparql/wikidata-ask', ASK, { count: 1, first: { boolean: true } }],
  ['sparql/virtuoso-ask', ASK, { count: 1, first: { boolean: true } }],

  [
    'oai-pmh/dspace-identifiers-page-1 oai-pmh/dspace-identifiers-last-page',
    'oai --verb ListIdentifiers',
    { count: 171, first: { id: /^oai:dspace.mit.edu:/ } },
  ],
  ['oai-pmh/dspace-no-records-200', 'oai --verb ListIdentifiers', NOTHING],
  [
    'oai-pmh/dspace-deleted-record',
    'oai',
    { count: 1, first: { id: 'oai:dspace.mit.edu:1721.1/112746', deleted: true } },
  ],
  [
    'oai-pmh/dspace-get-record',
    'oai --verb GetRecord --param identifier=x',
    {
      count: 1,
      first: {
        title: /^Studying Electronic/,
        authors: ['Levitan, Abraham Lewis'],
        year: 2023,
        url: 'https://hdl.handle.net/1721.1/152958',
      },
    },
  ],
  [
    'oai-pmh/zenodo-identify',
    'oai --verb Identify',
    { count: 1, first: { repositoryName: 'Zenodo', protocolVersion: '2.0' } },
  ],
  [
    'oai-pmh/zenodo-records-page-1',
    'oai',
    { ...ALL_SO_FAR(3, 8091628), first: { doi: '10.5281/zenodo.8435696', authors: ['Matteo Marchegiani'] } },
  ],
  [
    'oai-pmh/zenodo-records-page-1 oai-pmh/zenodo-bad-token-422 oai-pmh/zenodo-records-page-1',
    'oai',
    { count: 3, stderr: 'paging again from the start' },
  ],
  ['oai-pmh/zenodo-no-records-422', 'oai', NOTHING],
  ['oai-pmh/zenodo-unknown-id-422', 'oai --verb GetRecord --param identifier=x', refusal('idDoesNotExist')],

  [
    'gbif/v2-exact',
    'gbif x',
    { count: 1, first: { gbif_match: 'EXACT', gbif_key: '9206251', gbif_lineage: { family: 'Asteraceae' } } },
  ],
  ['gbif/v2-none', 'gbif x', { count: 1, first: { gbif_match: 'NONE', gbif_confidence: null } }],
  ['gbif/v2-higher-rank', 'gbif x', { count: 1, first: { gbif_match: 'HIGHERRANK', gbif_rank: 'GENUS' } }],
  ['gbif/v2-col-checklist', 'gbif x', { count: 1, first: { gbif_key: 'V2', gbif_name: 'Aves' } }],
  [
    'gbif/v2-synonym',
    'gbif x',
    { count: 1, first: { gbif_status: 'SYNONYM', gbif_accepted_key: '2689422' } },
  ],
  ['gbif/v1-exact', 'gbif --path v1/species/match', { count: 1, first: { usageKey: 9206251 } }],
  ['gbif/v1-none', 'gbif --path v1/species/match', { count: 1, first: { matchType: 'NONE' } }],
  [
    'gbif/v1-alternatives',
    'gbif --path v1/species/match',
    { count: 1, first: { usageKey: 1442276, alternatives: Array } },
  ],
];

function recording(name: string) {
  return JSON.parse(readFileSync(`${folder}/${name}.json`, 'utf8'));
}

function distinctCaptures(...names: string[]) {
  const rows = names.flatMap((name) => recording(`wayback/${name}`).body.match(/ \d{14} \S+ /g));
  return new Set(rows).size;
}

t.test('every recording has a case', async (t) => {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.json'),
  );
  const replayed = new Set(CASES.flatMap(([names]) => names.split(' ').map((name) => `${name}.json`)));
  t.same([...replayed].sort(), files.sort());
});

for (const [names, command, { count, first, status = 0, stderr }] of CASES) {
  t.test(`${names}: ${command}`, async (t) => {
    const recordings = names.split(' ').map(recording);
    const api = await serveApi(t, () => {
      const { status, headers, body } = recordings[api.asked.length - 1];
      // A redirect must stay on this server.
      const location = headers.location?.replace(/^https?:\/\/[^/]+/, '');
      return { status, body, headers: { ...headers, ...(location && { location }) } };
    });
    const script = `fetch-api ${command} --max-requests ${recordings.length} --max-tries 1`;
    const result = await api.sh(script, { env: { ELSEVIER_API_KEY: 'BAD_KEY_ERROR' } });
    t.same([result.status, result.records.length, api.asked.length], [status, count, recordings.length]);
    t.match(result.stderr, stderr ?? /^$/);
    if (first) t.match(result.records[0], first);
    for (const [index, { request }] of recordings.entries()) {
      for (const name of index === 1 ? ['cursor', 'resumeKey'] : []) {
        const recorded = new URL(request.url).searchParams.get(name);
        if (recorded)
          t.equal(api.asked[index]!.params.get(name), recorded, `the same ${name} as the real client sent`);
      }
    }
  });
}
