/** Tells a page that scripts have yet to fill from one that is merely short. */
import { decodeHTML } from 'entities/decode';

/** A page with this many characters of its own writing is taken as complete. */
const ENOUGH_TEXT = 200;

/**
 * A comment, an element that shows nothing, or a tag. Most pages are decided in their first few kilobytes, so this
 * spares them the tokenizer. Every branch matches up to the end of the text, which keeps the search linear.
 */
const MARKUP =
  /<(?:!--[^]*?(?:-->|$)|(script|style|noscript|template|title)(?=[\s>])([^]*?)(?:<\/\1[^>]*>?|$)|(\/?)([a-z!?][^\s/>]*)([^>]*)>?)/gi;
/** The text of these is the same on every page of a site, or only names what is to come. */
const FRAME = /^(?:a|aside|button|footer|h[1-6]|header|label|nav|select|svg)$/;
const EMBEDDED = /^(?:audio|canvas|embed|form|frame|iframe|img|input|object|svg|video)$/;
const CONTAINER = /^(?:article|div|main|ol|section|table|tbody|ul)$/;
/** What a script calls the element that it fills. */
const MOUNT_NAME =
  /\s(?:id\s*=\s*["']?_*(?:[a-z]+[-_])?(?:app|application|root|next|nuxt|gatsby|svelte|mount|main|content|container|page|view|results|list|swagger-ui|redoc)(?:[-_](?:root|app|container|wrapper))?["'\s]|(?:data-)?(?:ng-app|ng-view|ui-view|reactroot)\b)/i;
const WRITES_PAGE = /document\.write|innerHTML|appendChild|\bfetch\(|XMLHttpRequest/;
const WAIT = /^(?:loading|please wait|laden|lädt|chargement|cargando|caricamento)\b.{0,30}$/iu;
const NEEDS_SCRIPTS = /(?:enable|activate|turn on|requires?|needs?|without)\b.{0,30}\bjavascript|javascript\b.{0,30}\b(?:required|enabled|disabled|needed)/i;

export interface Emptiness {
  /** It has no writing of its own, and scripts that are there to bring some. */
  isShell: boolean;
  /** It has little, and a place where scripts may put more. */
  mayGrow: boolean;
}

/** Undefined for a page that has enough writing of its own. For `isUndecoded` Latin-1, that is a low estimate. */
export function emptinessOf(html: string, isUndecoded = false): Emptiness | undefined {
  let [ownText, frameText, frameDepth, end] = [0, 0, 0, 0];
  const has = { script: false, writer: false, mount: false, plea: false, embedded: false, refresh: false };
  /** The attributes of the containers that have opened since the last text, the outermost first. */
  let emptySoFar: [name: string, attributes: string][] = [];

  function readText(source: string): void {
    if (!/\S/.test(source)) return;
    const counted = isUndecoded ? source.replace(/[\0\x80-\xff]+/g, '') : source;
    const text = decodeHTML(counted).replace(/\s+/g, ' ').trim();
    if (text === '') return;
    if (WAIT.test(text) || (text.length < ENOUGH_TEXT && NEEDS_SCRIPTS.test(text))) {
      has.plea = true;
      return;
    }
    if (frameDepth > 0) frameText += text.length;
    else ownText += text.length;
    emptySoFar = [];
  }

  function readTag(name: string, attributes: string, isEnd: boolean): void {
    if (FRAME.test(name) && !attributes.endsWith('/')) frameDepth = Math.max(frameDepth + (isEnd ? -1 : 1), 0);
    if (frameDepth > 0) return;
    if (EMBEDDED.test(name)) has.embedded = true;
    else if (name === 'meta') has.refresh ||= /http-equiv\s*=\s*["']?refresh/i.test(attributes);
    else if (CONTAINER.test(name) || name.includes('-')) {
      if (!isEnd) return void emptySoFar.push([name, attributes]);
      const [opened, names] = emptySoFar.pop() ?? [];
      has.mount ||= opened === name && (name === 'main' || name.includes('-') || MOUNT_NAME.test(`${names} `));
    }
    // A picture or a form is something to show, so its container is not empty.
    if (EMBEDDED.test(name)) emptySoFar = [];
  }

  for (const { 0: markup, 1: unseen, 2: content, 3: slash, 4: name, 5: attributes, index } of html.matchAll(MARKUP)) {
    if (index > end) readText(html.slice(end, index));
    if (ownText >= ENOUGH_TEXT) return undefined;
    end = index + markup.length;
    if (name) readTag(name.toLowerCase(), attributes!, slash === '/');
    else if (unseen?.toLowerCase() === 'noscript') has.plea ||= NEEDS_SCRIPTS.test(content!);
    else if (unseen?.toLowerCase() === 'script' && !/^[^>]*json/i.test(content!)) {
      has.script = true;
      has.writer ||= WRITES_PAGE.test(content!);
    }
  }
  readText(html.slice(end));
  if (ownText >= ENOUGH_TEXT) return undefined;

  const isScripted = has.script && !has.refresh;
  const awaitsScripts = has.mount || has.plea;
  const isBlank = ownText + frameText === 0 && !has.embedded;
  return {
    isShell: isScripted && ownText === 0 && (isBlank || (awaitsScripts && frameText < ENOUGH_TEXT)),
    mayGrow: isScripted && (isBlank || awaitsScripts || has.writer),
  };
}
