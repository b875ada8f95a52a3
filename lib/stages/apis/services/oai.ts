/** OAI-PMH 2.0, as repositories and journals speak it. */
import { quote, UsageError } from '../../../base/errors.ts';
import type { FailureCode } from '../../../records/failures.ts';
import type { JsonRecord } from '../../../records/types.ts';
import { bareDoi } from '../../../url/doi.ts';
import { search } from '../plans.ts';
import { countOf, fail } from '../reply.ts';
import type { ResultPage, Params, Query, ApiReply, Service } from '../types.ts';
import { workRecord } from '../works.ts';
import { child, children, sourceOf, textsByName, xmlOf, type XmlElement } from '../xml.ts';
import { UNKNOWN_PACE } from './json.ts';

const OAI_NAMESPACE = 'http://www.openarchives.org/OAI/2.0/';
const EMPTY_RESULTS = ['noRecordsMatch', 'noSetHierarchy'];
const FAILURES = new Map<string, FailureCode>([
  ['badResumptionToken', 'cursor_expired'],
  ['idDoesNotExist', 'not_found'],
]);

const format = ({ prefix = 'oai_dc' }: Query): Params => ({ metadataPrefix: prefix });
const selection = (query: Query): Params => ({
  ...format(query),
  from: query.from,
  until: query.until,
  set: query.set,
});

/** Each verb's arguments, and the element that holds one of its results. */
const VERBS: Record<string, { params?: (query: Query) => Params; item?: string }> = {
  ListRecords: { params: selection, item: 'record' },
  ListIdentifiers: { params: selection, item: 'header' },
  GetRecord: { params: format, item: 'record' },
  ListSets: { item: 'set' },
  ListMetadataFormats: { item: 'metadataFormat' },
  Identify: {},
};

export const oai: Service = {
  pace: UNKNOWN_PACE,
  reserved: {
    verb: '--verb',
    metadataPrefix: '--prefix',
    from: '--from',
    until: '--until',
    set: '--set',
    resumptionToken: '',
  },
  // Some repositories send the protocol's errors with 200, and others with 422.
  check: ({ status, text }) => status !== 429 && status < 500 && /<(?:\w+:)?OAI-PMH[\s>]/.test(text),

  plan(query) {
    const { verb: typed = 'ListRecords' } = query;
    const verb = Object.keys(VERBS).find((known) => known.toLowerCase() === typed.toLowerCase());
    if (!verb)
      throw new UsageError(`--verb: expected one of ${Object.keys(VERBS).join(', ')}, not ${quote(typed)}`);
    const params = { verb, ...VERBS[verb]!.params?.(query) };
    const headers = { accept: 'text/xml, application/xml' };
    return search<string | null>({
      first: null,
      keyOf: (result) => result.id,
      maxEmptyPages: Infinity,
      page: (ask, resumptionToken) =>
        ask(
          resumptionToken
            ? { params: { verb, resumptionToken }, isBare: true, headers }
            : { params, headers },
          (reply) => read(reply, verb),
        ),
    });
  },
};

function read(reply: ApiReply, verb: string): ResultPage<string> {
  const root = xmlOf(reply, 'OAI-PMH');
  const error = child(root, 'error');
  if (error) {
    const { code = 'error' } = error.attributes;
    if (EMPTY_RESULTS.includes(code)) return { results: [] };
    fail(FAILURES.get(code) ?? 'api_error', `${code}: ${error.text.trim()}`);
  }
  const answer = child(root, verb) ?? fail('api_error', `the answer has no ${verb}`);
  const { item } = VERBS[verb]!;
  const token = child(answer, 'resumptionToken');
  return {
    results: (item ? children(answer, item) : [answer]).map((element) => result(element, reply.text)),
    next: token?.text.trim() || undefined,
    total: countOf(token?.attributes.completeListSize),
    // A list of several pages must end with an empty token. One that just stops is held to its size.
    isTotalRough: token !== undefined,
  };
}

function result(element: XmlElement, document: string): JsonRecord {
  if (element.name === 'header') return headerFields(element);
  if (element.name === 'record') return work(element, document);
  const entries = Object.entries(textsByName(element));
  return Object.fromEntries(entries.map(([name, texts]) => [name, texts.length === 1 ? texts[0] : texts]));
}

function headerFields(header: XmlElement | undefined): JsonRecord & { id: string | undefined } {
  const { identifier, datestamp, setSpec = [] } = textsByName(header);
  return {
    id: identifier?.[0],
    datestamp: datestamp?.[0],
    sets: setSpec,
    deleted: header?.attributes.status === 'deleted',
  };
}

/** Dublin Core becomes lists under `dc`. Any other format is kept as it came, in `xml`. */
function work(record: XmlElement, document: string): JsonRecord {
  const header = headerFields(child(record, 'header'));
  const metadata = child(record, 'metadata')?.children[0];
  const dc = metadata?.name === 'dc' ? textsByName(metadata) : undefined;
  const { identifier = [], title = [], creator = [], date = [] } = dc ?? {};
  const urls = identifier.filter((text) => /^https?:\/\//.test(text));
  const pdfUrl = urls.find((url) => /\.pdf(?:\?|$)/i.test(url));
  return workRecord(
    {
      id: header.id,
      doi: identifier.find(bareDoi),
      title: title[0],
      authors: creator,
      // DSpace lists the days of deposit beside that of publication, which is the earliest.
      date: date.filter((text) => /^\d{4}/.test(text)).sort()[0] ?? date[0],
      url: urls.find((url) => url !== pdfUrl) ?? pdfUrl,
      pdfUrl,
    },
    { ...header, ...(dc ? { dc } : metadata && { xml: sourceOf(metadata, document, OAI_NAMESPACE) }) },
  );
}
