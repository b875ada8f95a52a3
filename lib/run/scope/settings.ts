/** The options that make up a scope, in the form in which a frontier notes them and a pipeline tells them. */
import type { OnlyOptions } from '../../stages/extract/only.ts';
import type { LinkOptions } from '../../stages/links/rules.ts';

/** From the narrowest to the widest. */
const HOSTS = ['host', 'site', 'any'] as const;

type Pattern = [source: string, flags: string];

export interface LinkScope {
  hosts: (typeof HOSTS)[number];
  include: Pattern[];
  exclude: Pattern[];
  maxDepth?: number;
  media: boolean;
  actions: boolean;
  ignoreNofollow: boolean;
}

export interface OnlyScope {
  onlyContent: boolean;
  onlyUrl: Pattern[];
  onlyLang: string[];
}

/** A part is missing if the pipeline has no `links`, or no `extract`. */
export interface ScopeSettings {
  links?: LinkScope;
  only?: OnlyScope;
}

/** A program's patterns may have flags that make them keep their place. */
const patternsOf = (expressions: RegExp[] = []): Pattern[] =>
  expressions.map(({ source, flags }): Pattern => [source, flags.replace(/[gy]/g, '')]).sort();

export const expressionsOf = (patterns: Pattern[]): RegExp[] => patterns.map((each) => new RegExp(...each));

export function linkScopeOf(options: LinkOptions): LinkScope {
  const { sameHost, sameSite, maxDepth, media = false, actions = false, ignoreNofollow = false } = options;
  return {
    hosts: sameHost ? 'host' : sameSite ? 'site' : 'any',
    include: patternsOf(options.include),
    exclude: patternsOf(options.exclude),
    maxDepth: Number.isFinite(maxDepth) ? maxDepth : undefined,
    media,
    actions,
    ignoreNofollow,
  };
}

export function linkOptionsOf({ hosts, include, exclude, ...rest }: LinkScope): LinkOptions {
  const patterns = { include: expressionsOf(include), exclude: expressionsOf(exclude) };
  return { ...rest, ...patterns, sameHost: hosts === 'host', sameSite: hosts === 'site' };
}

export function onlyScopeOf({ onlyContent = false, onlyUrl, onlyLang = [] }: OnlyOptions): OnlyScope {
  return { onlyContent, onlyUrl: patternsOf(onlyUrl), onlyLang: onlyLang.toSorted() };
}

export const hasMoreHosts = (one: LinkScope, other: LinkScope): boolean =>
  HOSTS.indexOf(one.hosts) > HOSTS.indexOf(other.hosts);

/** Whether a list of what is wanted, where an empty one means everything, has grown. */
export function wantsMore<Item>(now: Item[], before: Item[]): boolean {
  return before.length > 0 && (now.length === 0 || hasOther(now, before));
}

/** Whether links may be in scope now that were not before, their depth aside. */
export function isBroader(now: LinkScope, before: LinkScope): boolean {
  const hasNewFlag = (['media', 'actions', 'ignoreNofollow'] as const).some(
    (name) => now[name] && !before[name],
  );
  return (
    hasNewFlag ||
    hasMoreHosts(now, before) ||
    wantsMore(now.include, before.include) ||
    hasOther(before.exclude, now.exclude)
  );
}

export function hasOther<Item>(list: Item[], known: Item[]): boolean {
  const names = new Set(known.map(String));
  return list.some((item) => !names.has(String(item)));
}
