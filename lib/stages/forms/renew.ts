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
import { formsOf, isButton, type Form } from './form.ts';
import { renumbered, Rows } from './rows.ts';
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

/** By page: its forms and rows, which every request from one list looks through. */
const parsed = new WeakMap<Page, { forms: Form[]; rows: Rows }>();

/** The presses that may be the one that a step made, the likeliest first. */
function pressesFor(page: Page, { form: index, fields, row }: Step): Press[] {
  const { forms, rows } = parsed.getOrInsertComputed(page, () => {
    const tree = parseDom(page.kind === 'html' ? page.html : '');
    const forms = formsOf(tree);
    return { forms, rows: new Rows(page, tree, forms) };
  });
  if (row !== undefined && forms.length > 0) {
    const found = rows.find(row);
    if (found.length > 0) return found;
    throw new FailureError('not_found', `${page.url} no longer has the row of this request`);
  }
  const names = new Set(fields.map(([name]) => name));
  return [...forms.slice(index, index + 1), ...forms].flatMap((form): Press[] => {
    const buttons = form.controls.filter(isButton);
    const pressed = buttons.filter(({ name }) => names.has(name) || names.has(`${name}.x`));
    return [
      ...pressed.map((button) => ({ form, button })),
      { form },
      ...buttons.map((button) => ({ form, button })),
    ];
  });
}

function fillAgain(page: Page, step: Step, given = step.fields): Submission {
  const names = new Set(step.fields.map(([name]) => name));
  // Of several forms that would do, the best has the most of the hidden values that were sent.
  const values = new Map(given);
  const likeness = ({ form }: Press): number =>
    form.controls.filter(({ type, name, value }) => type === 'hidden' && values.get(name) === value).length;
  const presses = pressesFor(page, step).filter((one) => placeOf(actionOf(page, one)) === step.to);
  if (step.by_position && presses.length > 1)
    refuse(`${page.url} now has several rows like that of this request`);
  const [press] = presses.sort((a, b) => likeness(b) - likeness(a));
  if (!press) refuse(`${page.url} no longer has the form that goes to ${quote(step.to, 200)}`);
  const sent = step.by_position ? renumbered(given, press) : given;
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
