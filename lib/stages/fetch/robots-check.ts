/** What robots.txt says of each URL, in the order of the input. */
import { failure } from '../../records/failures.ts';
import { firstHop } from '../../http/hop.ts';
import { refusalOf } from '../../http/rules/guard.ts';
import { DEFAULTS, type DoorOptions } from '../../http/options.ts';
import { RobotsTxt, robotsText } from '../../http/rules/robots-txt.ts';
import { withoutUserinfo } from '../../http/rules/secrets.ts';
import type { Door, RobotsVerdict, WebFailure } from '../../http/types.ts';
import { withFields } from '../../records/fields.ts';
import { isFailure, type UrlRecord } from '../../records/types.ts';
import { forEachByHost, type Batches } from './by-host.ts';
import { failureRecord } from '../../page/from-response.ts';
import { plainRequestFor } from './request.ts';

/** Asks each site for its robots.txt, unless the shared state has it. */
export async function* checkRobots(
  batches: Batches<UrlRecord>,
  door: Door,
): AsyncGenerator<UrlRecord[], void> {
  async function* numbered(): AsyncGenerator<{ url: string; place: number; input: UrlRecord }[]> {
    let place = 0;
    for await (const batch of batches)
      yield batch.map((input) => ({ url: input.url, place: place++, input }));
  }
  const checked = forEachByHost(numbered(), door, async ({ place, input }) => {
    return [place, verdictRecord(input, await door.robots(input.url, plainRequestFor(input)))] as const;
  });
  const early = new Map<number, UrlRecord>();
  let next = 0;
  for await (const batch of checked) {
    for (const [place, record] of batch) early.set(place, record);
    const records: UrlRecord[] = [];
    for (; early.has(next); early.delete(next++)) records.push(early.get(next)!);
    yield records;
  }
}

/** Takes `file` for the robots.txt of every URL, and makes no request. */
export async function* checkRobotsFile(
  batches: Batches<UrlRecord>,
  file: Buffer,
  { userAgent, delay = DEFAULTS.delay }: Pick<DoorOptions, 'userAgent' | 'delay'> = {},
): AsyncGenerator<UrlRecord[], void> {
  const rules = new RobotsTxt(robotsText(file), userAgent);
  function verdictOn(text: string): RobotsVerdict | WebFailure {
    const url = URL.parse(text);
    const error = url ? refusalOf(firstHop({ url: text }, url)) : failure('bad_url', 'not a URL');
    return error ? { error } : rules.verdict(url!, delay);
  }
  for await (const batch of batches) yield batch.map((input) => verdictRecord(input, verdictOn(input.url)));
}

function verdictRecord(input: UrlRecord, verdict: RobotsVerdict | WebFailure): UrlRecord {
  if (verdict.error) return withFields(failureRecord(input, verdict), { allowed: false });
  const { allowed, delay, rule, sitemaps } = verdict;
  const url = withoutUserinfo(input.url);
  // An earlier failure is over.
  const record = isFailure(input)
    ? { ...input, url, error: undefined, retry_at: undefined }
    : { ...input, url };
  return withFields(record, { allowed, delay, rule, sitemaps });
}
