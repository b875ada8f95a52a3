/** People's names: where they end in a text, and what has their shape. */
import { daysIn } from '../../text/dates.ts';
import { LEADING } from './byline-words.ts';
import { hasGivenName } from './given-names.ts';

export const ROLE =
  /\b(?:editor|writer|reporter|correspondent|contributor|columnist|journalist(?:in|e)?|redakteur(?:in)?|korrespondent(?:in)?|manager|director|founder|ceo|cto|specialist|expert|analyst|strategist|principal|president|professor|partner|officer|engineer|consultant|head|senior|contributing|former)\b/i;
/** Words by which the name of a site is known not to be a person's. */
const BODY =
  /^(?:the|der|die|das|l[ae]s?|el|il) |\b(?:news|blog|magazine?|times|post|daily|journal|zeitung|online|media|press|radio|tv|review|group|inc|ltd|llc|gmbh|store|shop|services|university|institute?|foundation|museum|stiftung|verlag|verein|schule|zentrum)\b/i;
/** A quick test, by which most lines are no name. Particles are shorter. */
const COMMON_WORD = /^[a-z\d]| [a-z]{6}|^\S*\d\./;
const DEGREE = /^(?:[A-Z][a-z]?\.?){1,5}[®™]?$/;
/** What ends the names in a byline. */
const END =
  /\s?[|•·⋅»()\n@*<—]|\s[-–—/]+(?:\s|$)|\s(?:[Oo]n|[Ii]n|at|for|am|um|im|für|unter|le|el|il|op|em|en|dans|sur)(?:\s|$)|\s?\b(?:last )?(?:[Uu]pdated|[Pp]ublished|[Pp]osted|[Rr]eviewed|Edited|Last|[Vv]eröffentlicht|[Aa]ktualisiert|[Pp]ublié)\b|\s(?:\d|geschrieben|verfasst|erstellt|gepostet|(?:[FP]h?otos?|Bild(?:er)?|Dat(?:um|e)|Lese\w+|[KC]ategor\w+|Tags):|(?:Keine |Ein |No )?[CK]omment(?:s?|are?)\b|Leave a|Hinterlass)/;
const WEEKDAY =
  /[\s,]+(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)[\s,]*(?:den )?$/i;
export const AND = /\s(?:and|und|et|y|и|with|&)\s|;\s?/;
const PARTICLE =
  /^(?:van|von|vom|de[nlr]?|d[aiou]s?|l[ae]|el|al|bin|zu|te[nr]?|d['’].+|al-.+|(?:med|phil|rer|nat|jur|habil)\.)$/;
const NO_NAME =
  /^(?:https?:|www\.|[/@])|^\S+@\S+$|^(?:developed|powered|designed) by |^(?:admin(?:istrator)?|webmaster|authors?|autor(?:in)?|by|von|user|unknown|anonymous|guest|your name|john doe|max mustermann|null|undefined|default|none|super user|about(?: the author)?|follow|share|home|log|sign|login|sign (?:up|in)|am|um|on|at|in|via|online|offline)$|[:：]$|[{}<>]|^\w+\.\w+\.\w+\.\w/i;
/** An author's e-mail or web address, after which may come the next author. */
const ADDRESS = /,? [<(]?(?:www\.|https?:|[^\s@]+@)[^\s,;]*/g;
/** The links and buttons in a box about the author. */
const CONTROL =
  /^(?:alle?|weitere|mehr|zum|zur|latest|contact|kontakt) |^(?:web(?:site|seite)|homepage|e-?mail|twitter|facebook|instagram|linkedin|profile?|folgen)(?: |$)|^news$/i;
const isNoName = (text: string): boolean =>
  NO_NAME.test(text) || CONTROL.test(text) || !(/[a-z]/.test(text) || /\p{L}/u.test(text));
export const MAX_NAME_LENGTH = 200;
const [MAX_NAME_WORDS, MAX_WORD_LENGTH] = [5, 24];

/** A name as markup gives it, without "By" before it or a role after it. `Ito, A.` stays whole. */
export function bareNames(value: string): string[] {
  if (value.length > MAX_NAME_LENGTH) return [];
  // `Von Trapp` is a name.
  const parts = (/^(?:Di|Von|Av|Af|Por|Par) \S+(?:,|$)/.test(value) ? value : value.replace(LEADING, ''))
    .replace(/^(?:©|\(c\)) ?/i, '')
    .replace(ADDRESS, '')
    .split(/ [-–—|] | \([^()]*\)$|,? </, 1)[0]!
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
  return name.includes(' ') && !COMMON_WORD.test(name) && isName(name, false) && !BODY.test(name);
}

/** More than `looksPersonal`, which is also true of `Field Notes`. */
export function isPerson(name: string): boolean {
  return looksPersonal(name) && name.split(' ').length <= 4 && hasGivenName(name) && !/['’]s\b|\d/.test(name);
}

/** The names that a text begins with. Only where one is `expected` may it be a single word, as a nickname is. */
export function namesIn(text: string, expected: boolean): string[] {
  // `May 4` is no name.
  if (/^\S+ \d\d?$/.test(text) && /^\p{L}+\.? \d\d?$/u.test(text)) return [];
  const [day] = daysIn(text);
  const list = text
    .slice(0, day?.start)
    // A nickname or a maiden name may stand in the middle.
    .replace(/(?<=^\S+) \(\S+\)(?= [A-Z]\S+$)/, '')
    .replace(WEEKDAY, (weekday) => (day ? '' : weekday))
    // After a slash comes a second author, or else an agency or a town.
    .replace(/(?<=\S \S{1,30}) ?\/ ?([^/|,(\n]*)/g, (_, next: string) =>
      isPerson(next.trim()) ? `; ${next}` : '|',
    )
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
    if (isFirst || AND.test(list) || list.split(',').length > 2 || each.every(isPerson))
      names.push(...each.filter((name) => !DEGREE.test(name) || isFirst));
  }
  return names;
}

export function isName(name: string, mayBeOneWord: boolean): boolean {
  const words = name.split(' ');
  if (
    isNoName(name) ||
    /^(?:posted|written|published|updated|last|more|view|read|about|author)\b/i.test(name) ||
    ROLE.test(name) ||
    / by |[:!?"]/i.test(name) ||
    words.length > MAX_NAME_WORDS ||
    (words.length > 1 && words.some((word) => word.length > MAX_WORD_LENGTH))
  )
    return false;
  if (words.length === 1) return name.length > 1 && (mayBeOneWord || /^\p{Lo}{2,4}$/u.test(name));
  return (
    !/^\p{Ll}/u.test(name) && words.every((word) => /^[\p{Lu}\p{Lo}]/u.test(word) || PARTICLE.test(word))
  );
}
