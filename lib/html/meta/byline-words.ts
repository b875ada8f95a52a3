/** The words with which a page leads up to the name of its author. */

const BY = 'by|von|par|por|di|door|av|af|przez|oleh|от';
const VERBS =
  `written posted published submitted authored story words guide text texte article post created geschrieben verfasst
  veröffentlicht erstellt gepostet gespeichert eingestellt publiziert beitrag artikel gastbeitrag gastartikel gastkommentar blogbeitrag kommentar écrit publié posté rédigé escrito publicado
  postado scritto pubblicato geschreven geplaatst skrevet skrivet ditulis`.replace(/\s+/g, '|');
const LABELS =
  `authors? contributors? autor(?:in|en|a|e)? gastautor(?:in|en)? autor[/:*_]?in(?:nen)? autor\\((?:en|in)\\) author\\(s\\) penulis piše авторы auteure? autrice verfasser(?:in)? text texte? yazar författare forfatter
  szerző kirjoittaja автор текст 作者 著者 筆者 记者 記者 글`.replace(/\s+/g, '|');
const WITH_PICTURES = String.raw`text (?:und|and|&) (?:fotos?|photos?|bild(?:er)?)`;
/** Without its article, `Rezension von` may be followed by the name of a book. */
const KINDS = `(?:eine? (?:gast|blog|fach)?(?:beitrag|artikel|text|kommentar|bericht|rezension|interview|essay|glosse|kolumne|analyse|reportage)|${WITH_PICTURES}|started|dieser (?:beitrag|eintrag|artikel) wurde)`;
const PROFESSION = '(?:(?:gast)?autor|redakteur|rechtsanw[aä]lt|steuerberater|pfarrer|pastor)(?:in)?';
const INTERVIEWER = '(?:das (?:interview|gespräch) führten?|die fragen stellten?) ';
/** What leads up to a name. */
const LEAD = [
  String.raw`(?:${KINDS}\s|(?:${VERBS})\s)?(?:${BY})(?: unsere[mr] \S+| ${PROFESSION}(?= \S+ \S))?(?: ?: ?|\s|$)`,
  String.raw`(?:(?:über (?:den|die) |about the )?(?:${LABELS})|${WITH_PICTURES}) ?[:：]\s?`,
  INTERVIEWER,
  String.raw`(?<=\d\s)durch\s`,
  String.raw`(?:authors?|author\(s\)|autor(?:in)?|(?:über (?:den|die) |about the )aut\w+)$`,
].join('|');
export const LEADING = new RegExp(`^(?:${LEAD})`, 'i');
const AFTER_TIME = String.raw`(?:\b(?:[ap]m(?: [a-z]{2,3}t)?|uhr|ago)|\d (?:minuten|stunden|tagen|wochen|monaten|jahren)) `;
const AFTER_TOPICS = '^(?:posted|published|filed|veröffentlicht|abgelegt) (?:in|under|unter) .{1,80}? ';
/** Within a line, a byline follows a date, a separator, a verb or the post's topics, or has a label. */
export const BYLINE = new RegExp(
  String.raw`(?:^|[\d|•·/–—,\n-]\s?|^\(|${AFTER_TIME}|${AFTER_TOPICS}| (?=(?:${VERBS}) |auth?or(?:in)?:))(?:${LEAD})`,
  'i',
);
/** A quick test, which spares most lines the above. */
export const ANY_LEAD = new RegExp(`(?<![a-z])(?:${BY}|${LABELS}|durch|führten?|stellten?)(?![a-z])`, 'i');
/** A lead paragraph may close with its byline. */
export const AFTER_SENTENCE = /[.!?]\s(?:Von|By) ([^.!?]{5,80})\.?$/;
/** The heading or the link of a box about the author. */
export const ABOUT =
  /^(?:(?:About|Über) |(?:View all|More) (?:posts|articles) by |(?:Zeige a|A)lle (?:Beiträge|Artikel) von )(.*?)(?: an(?:zeigen|sehen))?[\s→»]*$/;
/** Those who had another part in the page. */
export const HELPER =
  /(?:last(?: post)?|review|edit|check|photo|foto|bild|image|illustrat|develop|recommend|translat|übersetz|sponsor|power|design|quelle|source)[a-z\xdf-\xff]*\W{0,3}(?:by|von|par|por)?\W{0,3}$/i;
