/** How often a global pattern matches. */
export const countOf = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;
