/** Sets up a harvest, for `fetch-api` and for the library. */
import { quote, UsageError } from '../../base/errors.ts';
import { unknownName } from '../../base/unknown-name.ts';
import type { Door } from '../../http/types.ts';
import { Client, type ClientOptions } from './client.ts';
import { Harvest, type HarvestLimits } from './harvest.ts';
import { archive } from './services/archive.ts';
import { crossref } from './services/crossref.ts';
import { gbif } from './services/gbif.ts';
import { anyPath, json } from './services/json.ts';
import { oai } from './services/oai.ts';
import { openalex } from './services/openalex.ts';
import { scopus } from './services/scopus.ts';
import { sparql } from './services/sparql.ts';
import { wayback } from './services/wayback.ts';
import type { Plan, Query, Service } from './types.ts';

export const SERVICES = { crossref, openalex, scopus, archive, wayback, sparql, oai, gbif, json };
export type ServiceName = keyof typeof SERVICES;

const KEY_PARAMETER = /^(?:api[_-]?key|insttoken|access[_-]?token)$/i;

export interface HarvestOptions
  extends HarvestLimits, Partial<Pick<ClientOptions, 'baseUrl' | 'credentials'>> {
  hasInputs: boolean;
  /** How a message names an option. */
  spell?: (option: string) => string;
}

export interface PlannedHarvest extends Pick<Plan, 'inputs'> {
  /** All that decides which results there are. */
  question: unknown;
  through: (door: Door) => Harvest;
}

/** Checks that a query fits its service. It makes no request. */
export function planHarvest(name: string, query: Query, options: HarvestOptions): PlannedHarvest {
  if (!Object.hasOwn(SERVICES, name)) throw unknownName('service', name, Object.keys(SERVICES));
  const service = SERVICES[name as ServiceName];
  const { baseUrl = service.baseUrl, limit = Infinity, credentials, hasInputs, spell = String } = options;
  if (!baseUrl) throw new UsageError(`${name} needs ${spell('baseUrl')}`);
  if (query.search?.trim() === '') throw new UsageError('the search is empty');
  checkParameters(service, query, baseUrl);

  // Which options apply depends on the kind of request, so we watch which of them the plan reads.
  const read = new Set<PropertyKey>(['param']);
  const watched = new Proxy(query, { get: (_, key) => (read.add(key), query[key as keyof Query]) });
  const plan =
    watched.path === undefined ? service.plan(watched, { baseUrl, limit, hasInputs }) : anyPath(watched);
  const [ignored] = Object.entries(query).find(([key, value]) => value !== undefined && !read.has(key)) ?? [];
  if (ignored) throw new UsageError(`${spell(ignored)} does not apply to this request to ${name}`);
  return {
    inputs: plan.inputs,
    question: [name, baseUrl, query, query.include?.map(String)],
    through: (door) =>
      new Harvest(
        plan,
        new Client(service, door, { baseUrl, param: query.param, credentials, pace: plan.pace }),
        options,
      ),
  };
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
