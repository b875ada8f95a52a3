/** Small pages that scripts build. */
export const script = (body: string) => ({ headers: { 'content-type': 'text/javascript' }, body });
export const json = (value: unknown) => ({
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});

/** An empty shell whose code may `show` a paragraph and `get` JSON. */
export const page = (
  code: string,
  markup = '',
) => `<!doctype html><div id=root></div>${markup}<script type=module>
  const show = (text) => root.appendChild(document.createElement('p')).append(text);
  const get = async (...args) => (await fetch(...args)).json();
  ${code}</script>`;

/** The text or the failure's code of each record, in the order of their URLs. */
export const textsOf = ({
  records,
}: {
  records: { url: string; text?: string; error?: { code: string } }[];
}) => records.toSorted((a, b) => (a.url < b.url ? -1 : 1)).map(({ text, error }) => error?.code ?? text);
