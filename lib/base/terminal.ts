/** Text for a terminal, which would obey the control codes in what a site wrote. */

/** Shows each control code but tabs and line ends as JSON's escape for it, so that NDJSON stays the same records. */
export function withVisibleControls(text: string): string {
  return text.replace(
    /(?!\t|\r?\n)\p{Cc}/gu,
    (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
