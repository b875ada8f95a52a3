/** A form's hidden fields may be good only with the cookies that it came with. This fills it in again with ours. */
import { hash } from 'node:crypto';
import { quote } from '../../base/errors.ts';
import { Recent } from '../../base/lru.ts';
import { parseDom } from '../../html/dom/parse.ts';
import type { Door, WebFailure } from '../../http/types.ts';
import { pageRecord } from '../../page/from-response.ts';
import { Page } from '../../page/page.ts';
import { FailureError } from '../../records/failures.ts';
import type { FormEntry, RecordRequest, Step } from '../../records/request.ts';
import { defaultPress, entriesOf, refuse, type Press } from './fill.ts';
import { formsOf, isButton } from './form.ts';
import { actionOf, placeOf, submissionOf, type Submission } from './submit.ts';

/** Fetches a page on the way. */
export type Visit = (submission: Submission, parent?: string) => ReturnType<Door['request']>;

const PAGES_KEPT = 32;
/** By door: the pages on the way, which the requests from one list share. */
const visited = new WeakMap<Door, Recent<Promise<Page | WebFailure>>>();

/** Goes along the request's trail again, and gives its last step unsent. */
export async function renewed(
  { trail }: RecordRequest,
  /** The record's `form`, which its user may have changed. */
  form: FormEntry[] | undefined,
  door: Door,
  visit: Visit,
): Promise<Submission | WebFailure> {
  const { from, steps } = trail!;
  const pages = visited.getOrInsertComputed(door, () => new Recent(PAGES_KEPT));
  const way = steps.flatMap((step) => Array<Step>(step.times ?? 1).fill({ ...step, times: undefined }));
  let key = `${door.logins()} ${from}`;
  function pageAt(submission: () => Submission, parent?: string): Promise<Page | WebFailure> {
    const known = pages.get(key);
    if (known) return known;
    const sent = submission();
    return pages.set(
      key,
      visit(sent, parent).then((response) =>
        response.error ? response : new Page(pageRecord({ input: { url: sent.url }, response })),
      ),
    );
  }
  try {
    let page = await pageAt(() => ({ url: from }));
    for (const step of way.slice(0, -1)) {
      if (!(page instanceof Page)) break;
      const before = page;
      key = hash('sha1', key + JSON.stringify(step));
      page = await pageAt(() => fillAgain(before, step), before.url);
    }
    return page instanceof Page ? fillAgain(page, way.at(-1)!, form) : { ...page, url: undefined };
  } catch (error) {
    if (error instanceof FailureError) return { error: error.failure };
    throw error;
  }
}

function fillAgain(page: Page, { form: index, to, fields }: Step, sent = fields): Submission {
  const forms = formsOf(parseDom(page.kind === 'html' ? page.html : ''));
  const names = new Set(fields.map(([name]) => name));
  const presses = [...forms.slice(index, index + 1), ...forms].flatMap((form): Press[] => {
    const buttons = form.controls.filter(isButton);
    const pressed = buttons.filter(({ name }) => names.has(name) || names.has(`${name}.x`));
    return [
      ...pressed.map((button) => ({ form, button })),
      { form },
      ...buttons.map((button) => ({ form, button })),
    ];
  });
  // Each row of a list may have a form of its own, told by a hidden field, and the rows may have moved.
  const values = new Map(sent);
  const likeness = ({ form }: Press): number =>
    form.controls.filter(({ type, name, value }) => type === 'hidden' && values.get(name) === value).length;
  const [press] = presses
    .filter((one) => placeOf(actionOf(page, one)) === to)
    .sort((a, b) => likeness(b) - likeness(a));
  if (!press) refuse(`${page.url} no longer has the form that goes to ${quote(to, 200)}`);
  const hidden = entriesOf(defaultPress(press.form)).filter(
    ({ name, isPagesOwn }) => isPagesOwn && !names.has(name),
  );
  const fresh = new Set(hidden.map(({ name }) => name));
  const files = new Set(press.form.controls.filter(({ type }) => type === 'file').map(({ name }) => name));
  const chosen = sent
    .filter(([name]) => !fresh.has(name))
    .map(([name, value]) => ({ name, value, isFile: files.has(name) }));
  return submissionOf(page, press, [...hidden, ...chosen]);
}
