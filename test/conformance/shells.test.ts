/** Real pages that have a main text must not be taken for empty shells. */
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';
import { labelledPages } from './genre-pages.ts';

const pages = ['articles', 'dates', 'page-types', 'page-types-more'].flatMap(labelledPages);
const input = ndjson(pages.map(({ url, body }) => ({ url, status: 200, content_type: 'text/html', body })));
// Without `text` among the fields, the markup alone decides.
const { records } = await sh('extract --fields url', { input });
t.equal(records.length, pages.length);
const shells = records.filter(({ error }) => error?.code === 'needs_javascript');
t.ok(shells.length <= pages.length / 100, `${shells.length} of ${pages.length} pages count as shells`);
