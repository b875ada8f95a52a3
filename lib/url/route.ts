/** Fragments such as `#/guide` and `#!/guide`, by which an application tells its pages apart. */

/** With its `#`, and without an anchor that follows it. Empty for any other fragment, and for the front page, `#/`. */
export function routeOf(url: string): string {
  const hash = url.indexOf('#');
  return (hash >= 0 && /^#(?:!\/?|\/)[^#/][^#]*/.exec(url.slice(hash))?.[0]) || '';
}
