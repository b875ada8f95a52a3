/** People's names, from a page's markup and from its byline. */
import { daysIn, mayHoldDay } from '../../text/dates.ts';
import type { Run } from '../blocks/tree.ts';
import { hasInlineName, isHeadline, namesOf, neighbourOf, type Line } from './surroundings.ts';

const BY = 'by|von|par|por|di|door|av|af|przez|oleh|от';
const VERBS =
  `written posted published submitted authored story words guide text texte article post created geschrieben verfasst
  veröffentlicht erstellt gepostet gespeichert eingestellt publiziert beitrag artikel gastbeitrag kommentar écrit publié posté rédigé escrito publicado
  postado scritto pubblicato geschreven geplaatst skrevet skrivet ditulis`.replace(/\s+/g, '|');
const LABELS =
  `authors? contributors? autor(?:in|en|a|e)? autor[/:*]in auteure? autrice verfasser(?:in)? text texte? yazar författare forfatter
  szerző kirjoittaja автор 作者 著者 筆者 记者 記者 글`.replace(/\s+/g, '|');
/** What leads up to a name. */
const LEAD = `(?:(?:ein )?(?:${VERBS})\\s)?(?:${BY})(?: ?: ?|\\s|$)|(?:${LABELS}) ?[:：]\\s?|(?:authors?|autor(?:in)?)$`;
const LEADING = new RegExp(`^(?:${LEAD})`, 'i');
/** Within a line, a byline follows a date, a separator or a verb. */
const BYLINE = new RegExp(`(?:^|[\\d|•·/–—,\\n-]\\s?|\\b(?:[ap]m|uhr) |(?= (?:${VERBS}) ) )(?:${LEAD})`, 'i');
/** A quick test, which spares most lines the above. */
const ANY_LEAD = new RegExp(`(?<![a-z])(?:${BY}|${LABELS})(?![a-z])`, 'i');
/** Those who had another part in the page. */
const HELPER =
  /(?:last post|review|edit|check|photo|foto|bild|image|illustrat|translat|übersetz|sponsor|power|design)\p{L}*\W{0,3}(?:by|von|par|por)?\W{0,3}$/iu;
const ROLE =
  /\b(?:editor|writer|reporter|correspondent|contributor|columnist|journalist(?:in|e)?|redakteur(?:in)?|korrespondent(?:in)?|manager|director|founder|ceo|cto|specialist|expert|analyst|strategist|principal|president|professor|partner|officer|engineer|consultant|head|senior|contributing|former)\b/i;
/** Words by which the name of a site is known not to be a person's. */
const BODY =
  /^(?:the|der|die|das|l[ae]s?|el|il) |\b(?:news|blog|magazine?|times|post|daily|journal|zeitung|online|media|press|radio|tv|review|group|inc|ltd|llc|gmbh|store|shop|services|university|institute)\b/i;
const DEGREE = /^(?:[A-Z][a-z]?\.?){1,5}[®™]?$/;
/** What ends the names in a byline. */
const END =
  /\s?[|•·⋅»(\n@*<]|\s[-–—/]+(?:\s|$)|\s(?:[Oo]n|[Ii]n|at|for|am|um|im|für|unter|le|el|il|op|em|en|dans|sur)(?:\s|$)|\s?\b(?:last )?(?:[Uu]pdated|[Pp]ublished|[Pp]osted|[Rr]eviewed|Edited|Last|[Vv]eröffentlicht|[Aa]ktualisiert|[Pp]ublié)\b|\s(?:\d|geschrieben|verfasst|erstellt|gepostet)/;
const AND = /\s(?:and|und|et|y|и|with|&)\s|;\s?/;
const PARTICLE =
  /^(?:van|von|vom|de[nlr]?|d[aiou]s?|l[ae]|el|al|bin|zu|te[nr]?|d['’].+|al-.+|(?:med|phil|rer|nat|jur|habil)\.)$/;
const NO_NAME =
  /^(?:https?:|www\.|[/@])|^\S+@\S+$|^(?:admin(?:istrator)?|webmaster|authors?|autor(?:in)?|by|von|user|unknown|anonymous|guest|null|undefined|none|super user|about(?: the author)?|follow|share|home|log|sign|login|sign (?:up|in)|am|um|on|at|in)$|[{}<>]|^\w+\.\w+\.\w+\.\w/i;
const isNoName = (text: string): boolean =>
  NO_NAME.test(text) || !(/[a-z]/.test(text) || /\p{L}/u.test(text));
const TWO_CAPITALS = /^\s*[^\sa-z\d]\S* (?:[a-z]{2,3} )?[^\sa-z\d]/;
const AUTHOR_NAME = /author|byline|autor|auteur|writer|user-?name|\bfn\b/i;
const AUTHOR_PAGE = /\/(?:author|autor|auteur)(?:s|en)?\/.|substack\.com\/@/;
const MEMBER_PAGE = /\/(?:u|users?|members?|profile)\/.|(?:member|profile)\w*\.php/;
/** A lead that comes later in a line is likely part of a sentence. */
const MAX_PREAMBLE = 30;
const [MAX_NAME_LENGTH, MAX_NAME_WORDS, MAX_WORD_LENGTH, MAX_BYLINE_LENGTH] = [200, 5, 24, 250];

/** A name as markup gives it, without "By" before it or a role after it. `Ito, A.` stays whole. */
export function bareNames(value: string): string[] {
  if (value.length > MAX_NAME_LENGTH) return [];
  // `Von Trapp` is a name.
  const parts = (/^(?:Di|Von|Av|Af|Por|Par) \S+(?:,|$)/.test(value) ? value : value.replace(LEADING, ''))
    .split(/ [-–—|] | \([^()]*\)$/, 1)[0]!
    .split(/,\s?/);
  const role = parts.findIndex(
    (part, at) => at > 0 && (ROLE.test(part) || (DEGREE.test(part) && parts[0]!.includes(' '))),
  );
  const kept = role < 0 ? parts : parts.slice(0, role);
  const names = (kept.every((part) => part.includes(' ')) ? kept : [kept.join(', ')]).flatMap((part) => {
    const each = part.replace(/^and /, '').split(AND);
    return each.every((name) => looksPersonal(name.trim())) ? each : part;
  });
  return names.map((name) => name.trim()).filter((name) => !isNoName(name));
}

/** Whether a name has the shape of a person's. Many a site is called after the one who writes it. */
export function looksPersonal(name: string): boolean {
  return name.includes(' ') && isName(name, false) && !BODY.test(name);
}

/** The names in the first line that is a byline, by its words or by its markup. */
export function bylineNames(lines: Line[], isThread: boolean): string[] {
  for (const line of lines) {
    if (line.text.length > MAX_BYLINE_LENGTH) continue;
    const names = namesAfterLead(line, lines) ?? markedNames(line, isThread);
    if (names.length > 0) return names;
  }
  return [];
}

/** A name that nothing marks but the date or the role beside it. A link there may as well be a category. */
export function namesBesideDate(lines: Line[], datelines: number[]): string[] {
  for (const line of lines) {
    const { text, runs, box, distance, index } = line;
    if (distance > 4 || text.length > MAX_BYLINE_LENGTH || /^h[1-3]$/.test(box.tag.name)) continue;
    const isMarked = AUTHOR_NAME.test(line.names);
    if (!isMarked && (runs[0]!.box.link || line.place === 'end' || !TWO_CAPITALS.test(text))) continue;
    const next = neighbourOf(line, 1, lines)?.text ?? '';
    const isBeside =
      (next.length < 50 && ROLE.test(next)) ||
      (line.place === 'below' && datelines.some((at) => Math.abs(at - index) === 1));
    // Most lines have no date or role in or beside them, and are spared the search for names.
    if (!isMarked && !isBeside && !mayHoldDay(text) && !ROLE.test(text)) continue;
    const names = namesIn(text.trim(), false);
    if (
      names.length === 0 ||
      !names.every(looksPersonal) ||
      hasInlineName(runs[0]!.box, /categor|tag(?!line)|topic/i)
    )
      continue;
    const rest = text.slice(text.indexOf(names.at(-1)!) + names.at(-1)!.length);
    if (rest.trim() === '' && isMarked) return names;
    if (runs[0]!.box.link || line.place === 'end' || /categor|topic/i.test(line.names)) continue;
    if (ROLE.test(rest.slice(0, 30)) || (daysIn(rest)[0]?.start ?? Infinity) <= 3) return names;
    if (rest.trim() === '' && isBeside && names.every((name) => name.split(' ').length <= 3)) return names;
  }
  return [];
}

function namesAfterLead(line: Line, lines: Line[]): string[] | undefined {
  if (isHeadline(line) || !line.runs.some(({ text }) => ANY_LEAD.test(text))) return undefined;
  // Styles, not spaces, often part the elements of a byline.
  const text = line.runs
    .map(({ text, box }, at) => {
      const link = line.runs[at - 1]?.box.link;
      return text.replace(
        link && link !== box.link ? /^ ?(?=\p{Lu})|^(?=[\p{L}\d])/u : /^(?=[\p{L}\d])/u,
        '\n',
      );
    })
    .join('')
    .trim();
  const lead = BYLINE.exec(text);
  if (!lead || HELPER.test(text.slice(0, lead.index + 1))) return undefined;
  const rest =
    text.slice(lead.index + lead[0].length).trim() || (neighbourOf(line, 1, lines)?.text.trim() ?? '');
  const isMarked = line.runs.some(({ box }) => hasInlineName(box, AUTHOR_NAME));
  const names = namesIn(
    rest,
    isMarked ||
      /^\S+\s(?:am|on|le|[|·•])\s.*\d{4}/s.test(rest) ||
      /\d{4}/.test(text.slice(0, lead.index + 1)) ||
      (lead[0].trim().length > 5 && (lead.index < MAX_PREAMBLE || /\d{4}/.test(text))),
  );
  return names.length > 0 ? names : undefined;
}

function markedNames({ runs, text, names }: Line, isThread: boolean): string[] {
  const isInByline = AUTHOR_NAME.test(names);
  const marked = runs.filter(({ box }) => {
    const href = box.link?.href?.slice(0, MAX_NAME_LENGTH);
    if (href && (AUTHOR_PAGE.test(href) || (isThread && MEMBER_PAGE.test(href)))) return true;
    const isMarked = hasInlineName(box, AUTHOR_NAME) || (isInByline && hasInlineName(box, /name/i));
    return isMarked && !/(?<!up)date|time|title|role|job|bio|desc|label|position|avatar/i.test(namesOf(box));
  });
  if (marked.length === 0 || HELPER.test(text.split(/\s(?:by|von)\b/i, 1)[0]!.slice(-30))) return [];
  const found = marked
    .map((run) => ({ run, names: namesIn(withFamilyName(run, runs).replace(LEADING, ''), true) }))
    .filter((one) => one.names.length > 0);
  return found
    .filter(({ run }, at) => at === 0 || (run.box.link && run.box.classes === found[0]!.run.box.classes))
    .flatMap((one) => one.names);
}

/** The two parts of a name may each have an element, as in DocBook and hCard. */
function withFamilyName(run: Run, runs: Run[]): string {
  const text = run.text.trim();
  if (!/(?:first|given)-?name/.test(run.box.classes)) return text;
  const family = runs.slice(runs.indexOf(run) + 1).find((one) => one.text.trim());
  return family && /(?:sur|last|family)-?name/.test(family.box.classes)
    ? `${text} ${family.text.trim()}`
    : text;
}

/** The names that a text begins with. Only where one is `expected` may it be a single word, as a nickname is. */
function namesIn(text: string, expected: boolean): string[] {
  // `May 4` is no name.
  if (/^\S+ \d\d?$/.test(text) && /^\p{L}+\.? \d\d?$/u.test(text)) return [];
  const [day] = daysIn(text);
  const list = text
    .slice(0, day?.start)
    .split(END, 1)[0]!
    .replace(/[\s,.:;]+$/, '');
  const names: string[] = [];
  for (const part of list.split(/,\s?/)) {
    const each = part
      .replace(/^and /, '')
      .split(AND)
      .map((name) => name.trim());
    const isFirst = names.length === 0;
    if (!each.every((name) => isName(name, expected && isFirst))) break;
    // After a comma may come a town or an employer. A list of people has an "and".
    if (isFirst || AND.test(list) || list.split(',').length > 2)
      names.push(...each.filter((name) => !DEGREE.test(name) || isFirst));
  }
  return names;
}

function isName(name: string, mayBeOneWord: boolean): boolean {
  const words = name.split(' ');
  if (
    isNoName(name) ||
    /^(?:posted|written|published|updated|last|more|view|read|about)\b/i.test(name) ||
    ROLE.test(name) ||
    /[:!?"]/.test(name) ||
    words.length > MAX_NAME_WORDS ||
    (words.length > 1 && words.some((word) => word.length > MAX_WORD_LENGTH))
  )
    return false;
  if (words.length === 1) return name.length > 1 && (mayBeOneWord || /^\p{Lo}{2,4}$/u.test(name));
  return (
    !/^\p{Ll}/u.test(name) && words.every((word) => /^[\p{Lu}\p{Lo}]/u.test(word) || PARTICLE.test(word))
  );
}
