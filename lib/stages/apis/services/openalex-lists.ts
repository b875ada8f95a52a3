/** OpenAlex pages its lists, samples, groups and semantic searches each in its own way. */
import { randomInt } from 'node:crypto';
import type { JsonRecord } from '../../../records/types.ts';
import { escapePath } from '../client.ts';
import { atMost, paramOf, search } from '../plans.ts';
import { countOf, listAt, many, textAt } from '../reply.ts';
import type { ApiReply, Listing, Params, Plan, Query, ResultPage } from '../types.ts';
import { MOST, result, selection } from './openalex-works.ts';

const MAX_SEMANTIC_RESULTS = 50;
const SEMANTIC_PACE = { delay: 1, perHost: 1 };

export function list(query: Query, limit: number): Plan {
  const { entity = 'works', pageSize, sort } = query;
  const common = {
    search: query.search,
    filter: query.filter?.join(','),
    select: selection(entity, query.select),
    sort,
  };

  /** `paging` gives the parameters for a position, and `read` the page that they bring. */
  function listing(
    first: string,
    paging: (position: string) => Params,
    read: (reply: ApiReply, position: string, received: number) => ResultPage<string>,
  ): Listing<string> {
    const path = `/${escapePath(entity)}`;
    return {
      first,
      keyOf: (item) => item.id ?? item.key,
      page: (ask, position, received) =>
        ask({ path, params: { ...common, ...paging(position) } }, (reply) => read(reply, position, received)),
    };
  }

  function resultsOf(reply: ApiReply): ResultPage<string> {
    const results = listAt(reply, 'results').map((item) => result(entity, item));
    const { approximate } = (reply.json!.meta ?? {}) as JsonRecord;
    return { results, total: countAt(reply, 'count'), isTotalRough: approximate === true };
  }

  /** A position is the page's number, and after a space the seed that we chose, if we did. */
  function numbered(size: number, ownSeed?: number): Plan {
    const paging = (position: string): Params => {
      const [page, seed] = position.split(' ');
      return { per_page: size, page, seed };
    };
    return search({
      ...listing(ownSeed ? `1 ${ownSeed}` : '1', paging, (reply, position, received) => {
        const page = resultsOf(reply);
        const next = position.replace(/\d+/, (number) => String(Number(number) + 1));
        return received + page.results.length < (page.total ?? 0) ? { ...page, next } : page;
      }),
      order: ownSeed ? 'seeded' : undefined,
    });
  }

  if (paramOf(query, /^search\.semantic$/) !== undefined)
    return {
      ...numbered(atMost(MAX_SEMANTIC_RESULTS, pageSize ?? MAX_SEMANTIC_RESULTS)),
      pace: SEMANTIC_PACE,
    };

  // A limit does not shrink these pages: their numbers must mean the same to a later run, and subgroups need the room.
  const fullSize = atMost(MOST, pageSize ?? MOST);
  const sample = paramOf(query, /^sample$/);
  if (sample !== undefined) {
    const needsSeed = Number(sample) > fullSize && paramOf(query, /^seed$/) === undefined;
    return numbered(fullSize, needsSeed ? randomInt(1, 2 ** 31) : undefined);
  }

  const groupBy = paramOf(query, /^group[_-]by$/);
  const isSeveral = groupBy === undefined && paramOf(query, /^group[_-]bys$/) !== undefined;
  if (isSeveral || groupBy?.includes(',') || (groupBy && sort)) {
    const advice = 'to get all, group by one field at a time, without --sort';
    return search(
      listing(
        '*',
        () => ({ per_page: fullSize }),
        (reply) => {
          const results = listAt(reply, isSeveral ? 'group_bys' : 'group_by');
          const isCut =
            isFull(results, fullSize) ||
            (!groupBy?.includes(',') && (countAt(reply, 'groups_count') ?? 0) >= fullSize);
          return {
            results,
            shortfall: isCut ? `the service gives only the first ${fullSize} groups; ${advice}` : undefined,
          };
        },
      ),
    );
  }

  // Only a key allows a second page by cursor, so none is asked for when the first is sure to be the last.
  const size = pageSize ?? Math.min(MOST, limit);
  const paging = (cursor: string): Params => ({ per_page: size, cursor });
  if (groupBy !== undefined) {
    const groups = listing('*', paging, (reply) => {
      const isLast = (countAt(reply, 'groups_count') ?? size) < size;
      return {
        results: listAt(reply, 'group_by'),
        next: isLast ? undefined : textAt(reply.json, 'meta.next_cursor'),
      };
    });
    // It drops some kinds of group after it has paged them.
    return search({ ...groups, maxEmptyPages: Infinity });
  }
  return search(
    listing('*', paging, (reply, _, received) => {
      const page = resultsOf(reply);
      const isAll = received === 0 && page.results.length === countAt(reply, 'count');
      return isAll ? page : { ...page, next: textAt(reply.json, 'meta.next_cursor') };
    }),
  );
}

function countAt(reply: ApiReply, name: string): number | undefined {
  return countOf(textAt(reply.json, `meta.${name}`));
}

/** Whether any list of groups or subgroups fills its page. Groups of nothing are added after paging. */
function isFull(groups: JsonRecord[], size: number): boolean {
  const found = groups.filter(({ count }) => count !== 0);
  return found.length >= size || found.some((group) => isFull(many(group.groups as JsonRecord[]), size));
}
