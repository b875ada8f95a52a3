import { readFileSync } from 'node:fs';
import t from 'tap';
import { checkRobotsFile } from '../../lib/stages/fetch/robots-check.ts';
import { parseNdjson } from '../support/run.ts';

/** The labels that the corpus's SOURCES.md lists as at odds with RFC 9309. */
const AT_ODDS =
  /327748\S*#1\.6$|369883\S*#1\.([6-9]|10)$|860237\S*#1\.(9|10)$|non-ascii-paths\S*#(4\.1|2\.2|3\.2)$/;

t.test("Google's robots.txt cases", async (t) => {
  const all = parseNdjson(readFileSync(`${process.env.SHARED}/corpora/robots/cases.ndjson`, 'utf8'));
  const cases = all.filter(({ source }) => !AT_ODDS.test(source));
  t.same([all.length, cases.length], [378, 367]);
  for (const { robots_base64, url, agent: userAgent, allowed, source } of cases) {
    const { value } = await checkRobotsFile([[{ url }]], Buffer.from(robots_base64, 'base64'), {
      userAgent,
    }).next();
    t.equal(value[0].allowed, allowed, source);
  }
});
