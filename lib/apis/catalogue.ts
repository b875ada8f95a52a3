/** The services by name, and the check that a query fits its service. */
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

/** What applies depends on the kind of request too, so it is told by what the service reads of the query. */
export function planFor(
  service: Service,
  query: Query,
  circumstances: Circumstances,
): { plan: Plan; ignored: string[] } {
  const read = new Set<PropertyKey>(['param']);
  const watched = new Proxy(query, { get: (_, key) => (read.add(key), query[key as keyof Query]) });
  const plan = watched.path === undefined ? service.plan(watched, circumstances) : anyPath(watched);
  const ignored = Object.entries(query).filter(([key, value]) => value !== undefined && !read.has(key));
  return { plan, ignored: ignored.map(([key]) => key) };
}
