/** Session ids in addresses, which make every visit's links look new. */

const ID = '[\\w,.!-]{16,}';
/** These names mean nothing else. */
const NAMED = `(?:phpsessid|jsessionid|aspsessionid\\w*|oscsid|zenid|xtcsid|cgisessid|moodlesession|sess_?id)=${ID}|cf(?:id|token)=[\\w-]+`;
/** These may also number a story or a talk, so the value must look like a digest. */
const SHAPED =
  '(?:s|(?:\\w+_)?sid|session(?:_?id)?)=(?:[\\da-f]{32}|[\\da-f]{40})|(?:sid|session_?id)=(?=[a-z]*\\d)[\\da-z]{26}';
const SESSION_ID = new RegExp(
  `(?<=[?&;])(?:${NAMED}|(?<shaped>${SHAPED}))(?=[?&;/]|$)|(?<=/)\\(S\\([\\da-z]{24}\\)\\)/`,
  'i',
);

export interface SessionId {
  /** As it is written, with its name. */
  id: string;
  /** The address without it. */
  url: string;
  /** Whether it is all of the query, and its name could as well be that of the content's id. */
  mayNameContent: boolean;
}

export function sessionIdOf(url: string): SessionId | undefined {
  const match = /[=(]/.test(url) && SESSION_ID.exec(url);
  if (!match) return undefined;
  const [before, after] = [url.slice(0, match.index), url.slice(match.index + match[0].length)];
  const isFolder = before.endsWith('/');
  const rest =
    isFolder || /^[&;]/.test(after) ? before + after.slice(isFolder ? 0 : 1) : before.slice(0, -1) + after;
  return {
    id: match[0],
    url: sessionIdOf(rest)?.url ?? rest,
    mayNameContent: match.groups!.shaped !== undefined && !rest.includes('?'),
  };
}
