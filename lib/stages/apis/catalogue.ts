/** The services by name, and the check that a query fits its service. */
import { quote, UsageError } from '../../base/errors.ts';
import { archive } from './services/archive.ts';
import { crossref } from './services/crossref.ts';
import { gbif } from './services/gbif.ts';
import { anyPath, json } from './services/json.ts';
import { oai } from './services/oai.ts';
import { openalex } from './services/openalex.ts';
import { scopus } from './services/scopus.ts';
import { sparql } from './services/sparql.ts';
import { wayback } from './services/wayback.ts';
import type { Circumstances, Plan, Query, Service } from './types.ts';

export const SERVICES = { crossref, openalex, scopus, archive, wayback, sparql, oai, gbif, json };
export type ServiceName = keyof typeof SERVICES;

const KEY_PARAMETER = /^(?:api[_-]?key|insttoken|access[_-]?token)$/i;

/** What applies depends on the kind of request too, so it is told by what the service reads of the query. */
export function planFor(
  service: Service,
  query: Query,
  circumstances: Circumstances,
): { plan: Plan; ignored: string[] } {
  checkParameters(service, query, circumstances.baseUrl);
  const read = new Set<PropertyKey>(['param']);
  const watched = new Proxy(query, { get: (_, key) => (read.add(key), query[key as keyof Query]) });
  const plan = watched.path === undefined ? service.plan(watched, circumstances) : anyPath(watched);
  const ignored = Object.entries(query).filter(([key, value]) => value !== undefined && !read.has(key));
  return { plan, ignored: ignored.map(([key]) => key) };
}

/** A parameter of the user's, however it is given, must not hold a key or be replaced without a word. */
function checkParameters(service: Service, { param = [], path }: Query, baseUrl: string): void {
  const { reserved = {} } = service;
  const typed = [baseUrl, path ?? ''].flatMap((url) => [...new URLSearchParams(/\?.*/.exec(url)?.[0])]);
  for (const [name] of [...param, ...typed]) {
    const subject = `the parameter ${quote(name)}`;
    if (service.credentials && KEY_PARAMETER.test(name)) {
      throw new UsageError(`${subject} would put a key in URLs; set it in the environment`);
    }
    if (path === undefined && Object.hasOwn(reserved, name)) {
      throw new UsageError(
        `${subject} cannot be set directly; ${reserved[name] ? `use ${reserved[name]}` : 'leave it out, or use --path'}`,
      );
    }
  }
}
