/** The words with which sites label what stands around an article, for pages whose markup does not name it. */
import { headingLevel, pathFrom, type Box } from '../blocks/box.ts';
import type { Measured } from './features.ts';

const anyOf = (list: string): string =>
  `(?:${list
    .trim()
    .split(/\s*[,\n]\s*/)
    .join('|')})`;

/** Each heads comments, or the form for one. */
const REPLIES = anyOf(`
  (?:\\d+|no|one|keine?|eine?) (?:comments?|responses?|replies|thoughts?|kommentare?|antwort(?:en)?|gedanken?|reaktion(?:en)?)(?: (?:to|on|for|zu|auf|für) .*)?
  \\d+ (?:commentaires?|comentarios?|comentários?|commenti|reacties?|komentarzy)
  kommentarer?, commentaires, comentarios, comentários, commenti, reacties, komentarze, комментарии
  leave a (?:reply|comment), (?:schreibe?n?|hinterlasse?n?) (?:sie )?eine?n? (?:kommentar|antwort).*
  kommentar (?:verfassen|schreiben|hinterlassen|hinzufügen), laisser un commentaire, deja un comentario`);
/** Each heads links to other pages. */
const OTHERS = anyOf(`
  related (?:posts|articles|stories|content|products|items), you (?:may|might) also (?:like|enjoy), recently viewed(?: \\w+)?
  similar (?:products|items), frequently bought together, customers also (?:bought|viewed), customer reviews, kundenbewertungen
  zuletzt angesehen, kunden kauften auch, most (?:read|popular)
  (?:ähnliche|verwandte|weitere|neueste|letzte|passende) (?:beiträge|artikel|produkte|posts|meldungen|nachrichten|themen|news)
  (?:das )?könnte (?:sie|dich|dir|euch|ihnen) (?:auch|ebenfalls) (?:interessieren|gefallen), auch interessant
  mehr zum thema, mehr zu diesem thema, meistgelesen
  articles (?:similaires|liés), sur le même (?:sujet|thème), [àa] lire aussi
  (?:artículos|noticias|entradas) relacionad[oa]s, te puede interesar, articoli correlati, leia também, zobacz także`);
/** Each heads a part that follows the text, but is still about it. */
const APPENDIX = anyOf(
  'share this(?: article| post| story)?, like this, teilen mit, gefällt mir, (?:diesen )?(?:artikel|beitrag) teilen, über (?:den autor|die autorin)',
);

/** Each is a whole line. */
const LABEL = anyOf(`
  advertisement, advert, sponsored, anzeige, werbung, publicité, publicidad, publicidade, pubblicità, reklama, advertentie, реклама
  share, \\d+ min(?:ute)?s?\\.? (?:read|lesezeit), (?:lese(?:zeit|dauer)|reading time):? (?:ca\\. )?\\d+ min(?:ute[ns]?)?
  teilen, (?:seite |artikel )?drucken, weiterlesen, merken, twittern, nach oben, zum seitenanfang, wird geladen
  (?:vorheriger|nächster) (?:beitrag|artikel), (?:previous|next) (?:post|article), zurück(?: zur übersicht)?, partager, compartir, condividi
  (?:kommentare sind|kommentieren ist) .*(?:geschlossen|deaktiviert|nicht möglich), comments are closed`);

/** Each opens a line of links. */
const POINTER = anyOf(`
  tags, tagged, filed under, posted in, read (?:more|also), also read, related
  schlagw(?:orte|örter), stichw(?:orte|örter), kategorien?, themen, (?:veröffentlicht|abgelegt) (?:in|unter)
  dieser (?:beitrag|eintrag|artikel) wurde, lesen sie (?:auch|hier|dazu|mehr), lies auch, lesetipp, auch interessant, mehr zum thema
  (?:[àa] )?lire (?:aussi|également), mots-clés, étiquettes, etiquetas, lee también, te puede interesar, leggi anche
  leia (?:também|mais), lees ook, czytaj (?:też|także), baca juga, читайте также`);

/** Each is the whole text of a control that is not marked as one. */
const COMMAND = anyOf(`
  click to (?:expand|enlarge|zoom), loading, (?:show|read|see|view|load) (?:more|less|all), view full details, learn more
  quick (?:view|add|shop), add to (?:cart|bag|basket|wishlist), shop now
  mehr (?:anzeigen|erfahren|laden), in den warenkorb, zum vergrößern anklicken, en savoir plus, voir plus, ver más`);

const COUNTED = anyOf(
  'posts, messages, replies, views, likes?, thanks, reputation, reaction score, beiträge',
);
const SINCE = anyOf(
  'joined, join date, registered, member since, last edited, registriert(?: seit)?, dabei seit',
);

const IS_COMMAND = new RegExp(`^${COMMAND}[\\s.…>›»→+]*$`, 'i');
/** What a forum counts of a member or a post. */
const IS_TALLY = new RegExp(
  `^(?:[\\d,.]+k? ${COUNTED}(?:$| ·)|${COUNTED}:?\\s[\\d,.]+k?$|${SINCE}(?::|$|\\s(?:\\w+ )?\\d.*\\d\\d(?: ?[ap]m)?$)|#\\d+$)`,
  'i',
);
const IS_CLOSING = new RegExp(
  `^(?:(?<replies>${REPLIES})|${OTHERS}|(?<appendix>${APPENDIX}))[\\s:.…!]*$`,
  'i',
);
const IS_LABEL = new RegExp(`^[-–\\s]*${LABEL}[-–\\s:.…]*$`, 'i');
const IS_POINTER = new RegExp(`^${POINTER}(?:\\s?:|(?<=in|under|unter|wurde) )`, 'i');
/** A picture's credit. */
const IS_CREDIT = /^\(?(?:©|(?:fotos?|bild(?:er|quelle)?|titelbild|beitragsbild|photo|crédit photo)\s?:)/i;

const MAX_COMMAND_SIZE = 40;
const MAX_LABEL_SIZE = 120;
const MAX_POINTER_SIZE = 400;
const MIN_ARTICLE_PROSE = 1000;

const isClosing = ({ box, text, size }: Measured): boolean =>
  size < MAX_LABEL_SIZE && !box.pre && box.tag.name !== 'li' && !box.table && IS_CLOSING.test(text);

/** Whether a heading is that of comments, or of links to other pages. */
export function headsOthers(heading: string): boolean {
  const kinds = closingKindsOf(heading);
  return kinds ? !kinds.appendix : heading.trim().toLowerCase() === 'comments';
}

export function headsReplies(heading: string): boolean {
  return closingKindsOf(heading)?.replies !== undefined;
}

function closingKindsOf(heading: string): Record<string, string | undefined> | undefined {
  return heading.length < MAX_LABEL_SIZE ? IS_CLOSING.exec(heading.trim())?.groups : undefined;
}

export function withoutLabelled(paragraphs: Measured[]): Measured[] {
  const isLabel = ({ box, text, size, linked }: Measured): boolean =>
    !box.pre &&
    !box.table &&
    ((size < MAX_LABEL_SIZE &&
      box.tag.name !== 'li' &&
      ((headingLevel(box.tag) === 0 && IS_LABEL.test(text)) || IS_CREDIT.test(text))) ||
      (size < MAX_POINTER_SIZE && linked > 0.15 * size && IS_POINTER.test(text)));
  return paragraphs.slice(0, endOf(paragraphs)).filter((paragraph) => !isLabel(paragraph));
}

/**
 * Drops a heading such as "Related products" with the rest of its box, wherever that stands.
 * Only for a product: in a manual or a listing, "Comments" or "Most read" may head the content.
 */
export function withoutOthers(paragraphs: Measured[], core: Box): Measured[] {
  let section: Box | undefined;
  return paragraphs.filter(({ box, text }) => {
    if (section?.holds(box)) return false;
    section = undefined;
    if (headingLevel(box.tag) < 2 || !headsOthers(text)) return true;
    section = pathFrom(box).find(({ count }) => count > 1);
    if (section?.holds(core)) section = undefined;
    return !section;
  });
}

/** For pages other than articles, where short lines are kept. */
export function withoutCommands(paragraphs: Measured[], isThread: boolean): Measured[] {
  const isCommand = ({ box, text, size }: Measured): boolean =>
    size < MAX_COMMAND_SIZE &&
    !box.pre &&
    box.tag.headingLevel === 0 &&
    ((!box.table && IS_COMMAND.test(text)) || (isThread && box.tag.name !== 'p' && IS_TALLY.test(text)));
  return paragraphs.filter((paragraph) => !isCommand(paragraph));
}

/** Names a box's place in the page's template, which its like share. */
function placeOf(box: Box): string {
  const named = box.classes ? box : box.parent.classes ? box.parent : box.parent.parent;
  return `${box.tag.name} ${box.depth} ${named.classes.slice(0, 20)}`;
}

/** A closing heading ends the article, unless its running text goes on in the box that it began in. */
function endOf(paragraphs: Measured[]): number {
  if (!paragraphs.some(isClosing)) return paragraphs.length;
  const lastProse = new Map(
    paragraphs.flatMap(({ box, prose }, at) => (prose > 0 ? [[box.parent, at] as const] : [])),
  );
  // After only a lead, the heading is that of a box set into the article. Comments may be the longer part, though.
  const total = paragraphs.reduce((sum, { prose }) => sum + prose, 0);
  const enough = Math.min(0.7 * total, Math.max(MIN_ARTICLE_PROSE, 0.3 * total));
  /** Some sites give each part of a story a box of its own, and all of them one class. */
  const body = paragraphs.reduce(
    (best, one, at) => (at < 5 && one.prose > best.prose ? one : best),
    paragraphs[0]!,
  );
  const lastOfBody = paragraphs.findLastIndex(
    ({ box, prose }) => prose > 0 && placeOf(box) === placeOf(body.box),
  );
  const goesOn = (at: number): boolean => lastOfBody > at;
  /** "2 Kommentare" heads no section of a text, as "Kommentare" may. */
  const isSure = ({ box, text }: Measured): boolean =>
    headingLevel(box.tag) > 0 && headsReplies(text) && text.includes(' ');
  let [reach, before] = [-1, 0];
  for (const [at, paragraph] of paragraphs.entries()) {
    const { box, prose } = paragraph;
    if (isClosing(paragraph) && before > enough && (isSure(paragraph) || (reach < at && !goesOn(at))))
      return at;
    before += prose;
    if (prose > 0) reach = Math.max(reach, lastProse.get(box.parent)!);
  }
  return paragraphs.length;
}
