/** The tests that `make test` runs on SQLite, on PostgreSQL. */
import t from 'tap';
import { usePostgres } from '../support/stores.ts';

await usePostgres(t);
await Promise.all([
  import('../frontier/store.test.ts'),
  import('../frontier/model.test.ts'),
  import('../frontier/changing-site.test.ts'),
  import('../frontier/redirects.test.ts'),
  import('../frontier/revisit.test.ts'),
  import('../frontier/outages.test.ts'),
  import('../frontier/history.test.ts'),
  import('../frontier/output.test.ts'),
  import('../frontier/deaths.test.ts'),
  import('../frontier/scope.test.ts'),
  import('../frontier/seen.test.ts'),
  import('../frontier/requests.test.ts'),
  import('../frontier/kill.test.ts'),
  import('../http/hosts/store.test.ts'),
  import('../http/hosts/servers.test.ts'),
  import('../cmd/frontier.test.ts'),
  import('../cmd/crawl.test.ts'),
  import('../cmd/fetch-hosts.test.ts'),
]);
