/** Tells a page that scripts have yet to fill from one that is merely short. */
import { decodeHTML } from 'entities/decode';

/** A page with this many characters of its own writing is taken as complete. */
export const ENOUGH_TEXT = 200;
/** A `noscript` with this much text holds the page itself, as on a Discourse forum. */
const FALLBACK_TEXT = 1000;

/**
 * A comment, an element that shows nothing, or a tag. Most pages are decided in their first few kilobytes, so this
 * spares them the tokenizer. Every branch matches up to the end of the text, which keeps the search linear.
 */
const MARKUP =
  /<(?:!--[^]*?(?:-->|$)|(script|style|noscript|template|title)(?=[\s>])([^]*?)(?:<\/\1[^>]*>?|$)|(\/?)([a-z!?][^\s/>]*)([^>]*)>?)/gi;
const TAG_PATTERNS = new Map<string, RegExp>();
const setOf = (names: string): Set<string> => new Set(names.split(' '));
/** The text of these is the same on every page of a site, or only names what is to come. */
const FRAMES = setOf('aside button footer h1 h2 h3 h4 h5 h6 header label nav select svg');
const FRAME_NAME =
  /\s(?:class|id|role)=["']?(?:footer|header|menu|nav|navbar|navigation|sidebar)(?:["'\s]|$)/i;
const EMBEDDED = setOf('audio canvas embed form frame iframe img input object svg video');
const CONTAINERS = setOf('article div main ol section table tbody ul');
/** What a script calls the element that it fills. */
const MOUNT_NAME =
  /\s(?:id=["']?_{0,3}(?:[a-z]{1,20}[-_])?(?:app|application|root|next|nuxt|gatsby|svelte|mount|main|content|page|view|results|swagger-ui|redoc)(?:[-_](?:root|app|container|wrapper))?(?:["'\s]|$)|(?:data-)?(?:ng-app|ng-view|ui-view|reactroot)\b)/i;
const FETCHES = /\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get)/;
const WAIT_WORDS = '^(?:loading|please wait|laden|lädt|chargement|cargando|caricamento)';
const WAIT = new RegExp(`${WAIT_WORDS}(?:.{0,30}(?:\\.\\.\\.|…))?$`, 'iu');
const NEEDS_SCRIPTS =
  /(?:enable|activate|turn on|requires?|needs?|without)\b.{0,30}\bjavascript|javascript\b.{0,30}\b(?:required|enabled|disabled|needed)/i;
/** What is left of either plea without the characters that are not ASCII. */
const TRACE_OF_PLEA = new RegExp(`${WAIT_WORDS.replace('ä', 'ä?')}|javascript`, 'iu');
/** Links with nothing but the tags of a list between them, of which an index may have megabytes. */
const LINKS =
  /(?:(?:\s|<\/?(?:ol|ul)>|<\/?li(?:\s[^<>]*)?>){0,200}<a\s(?=[^<>]*href)[^<>]*>(?:[^<]*<\/?[b-z][^<>]*>){0,50}[^<]*<\/a>){1,100}/y;

export interface Emptiness {
  /** It has no writing of its own, and scripts that are there to bring some. */
  isShell: boolean;
  /** It has little, and a place where scripts may put more. */
  mayGrow: boolean;
}

/**
 * Undefined for a page that has enough writing of its own. Bytes that are read as Latin-1, with `isUndecoded`, may seem
 * emptier than the page is, but never fuller.
 */
export function emptinessOf(html: string, isUndecoded = false): Emptiness | undefined {
  const survey = new Survey(isUndecoded);
  let end = 0;
  MARKUP.lastIndex = 0;
  for (let match; survey.ownText < ENOUGH_TEXT && (match = MARKUP.exec(html)); end = MARKUP.lastIndex) {
    if (match.index > end) survey.readText(html, end, match.index);
    if (match[4]) survey.readTag(match[4].toLowerCase(), match[5]!, match[3] === '/');
    else if (match[1]) survey.readUnseen(match[1].toLowerCase(), match[2]!);
    MARKUP.lastIndex = survey.nextOfInterest(html, MARKUP.lastIndex);
  }
  if (survey.ownText < ENOUGH_TEXT) survey.readText(html, end, html.length);
  return survey.ownText < ENOUGH_TEXT ? survey.verdict() : undefined;
}

class Survey {
  ownText = 0;
  private frameText = 0;
  /** The outermost frame element that is open, and how many of its name are. */
  private frame = '';
  private frameDepth = 0;
  /** The containers that have opened since there was something to show, the outermost first. */
  private readonly emptySoFar: [name: string, attributes: string][] = [];
  private readonly has = {
    script: false,
    /** A script in the page writes into it, or asks for data. */
    writer: false,
    fetcher: false,
    /** An empty container that has an `id`, and one that is plainly an application's. */
    slot: false,
    mount: false,
    /** It says that it is loading, or that it needs scripts. */
    plea: false,
    embedded: false,
    refresh: false,
  };

  constructor(private readonly isUndecoded: boolean) {}

  /** Once there is enough frame text, only the end of a frame matters. A site's menu can be most of its page. */
  nextOfInterest(html: string, from: number): number {
    if (this.frameDepth === 0) {
      const isAfterLink = this.frame === 'a' && this.frameText >= ENOUGH_TEXT;
      this.frame = '';
      LINKS.lastIndex = from;
      return isAfterLink && LINKS.test(html) ? LINKS.lastIndex : from;
    }
    if (this.frameText < ENOUGH_TEXT) return from;
    const tag = TAG_PATTERNS.getOrInsertComputed(this.frame, (name) => new RegExp(`</?${name}[\\s>]`, 'gi'));
    tag.lastIndex = from;
    return tag.exec(html)?.index ?? html.length;
  }

  readText(html: string, start: number, end: number): void {
    if (this.frameDepth > 0 && this.frameText >= ENOUGH_TEXT) return;
    const source = html.slice(start, end).trim();
    if (source === '') return;
    const counted = this.isUndecoded ? source.replace(/\0|[\x80-\xff]+/g, '') : source;
    const text = decodeHTML(counted).replace(/\s+/g, ' ').trim();
    if (text.length < ENOUGH_TEXT && this.isPlea(text)) this.has.plea = true;
    else if (text !== '') {
      this[this.frameDepth > 0 ? 'frameText' : 'ownText'] += text.length;
      this.emptySoFar.length = 0;
    }
  }

  private isPlea(text: string): boolean {
    return this.isUndecoded ? TRACE_OF_PLEA.test(text) : WAIT.test(text) || NEEDS_SCRIPTS.test(text);
  }

  readTag(name: string, attributes: string, isEnd: boolean): void {
    const { has, emptySoFar } = this;
    if (this.frameDepth > 0) {
      // A link ends at the next one, whether or not it was closed.
      if (name === this.frame) this.frameDepth += isEnd ? -1 : name === 'a' ? 0 : 1;
      return;
    }
    if (isEnd) {
      if (!isContainer(name)) return;
      const [opened, names = ''] = emptySoFar.pop() ?? [];
      if (opened !== name) return;
      has.slot ||= /\sid=/i.test(names);
      has.mount ||= name === 'main' || name.includes('-') || MOUNT_NAME.test(names);
    } else if (isFrame(name, attributes)) {
      [this.frame, this.frameDepth, emptySoFar.length] = [name, 1, 0];
      has.embedded ||= name === 'a' || name === 'svg';
    } else if (EMBEDDED.has(name)) [has.embedded, emptySoFar.length] = [true, 0];
    else if (isContainer(name)) emptySoFar.push([name, attributes]);
    else if (name === 'meta') has.refresh ||= /http-equiv=["']?refresh/i.test(attributes);
  }

  /** `rest` follows the element's name: its attributes, then its content. */
  readUnseen(name: string, rest: string): void {
    const { has } = this;
    if (name === 'noscript') {
      const text = rest.replace(/<[^>]*>?/g, '').replace(/\s+/g, ' ');
      if (text.length >= FALLBACK_TEXT) this.ownText += text.length;
      else has.plea ||= (this.isUndecoded ? TRACE_OF_PLEA : NEEDS_SCRIPTS).test(text);
    } else if (name === 'script' && !/^[^>]*json/i.test(rest)) {
      has.script = true;
      has.writer ||= rest.includes('document.write');
      has.fetcher ||= FETCHES.test(rest);
    }
  }

  verdict(): Emptiness {
    const { has, ownText, frameText } = this;
    const isScripted = has.script && !has.refresh;
    const isBlank = ownText + frameText === 0 && !has.embedded;
    const isBare = frameText < ENOUGH_TEXT;
    const awaitsScripts = has.mount || has.plea;
    return {
      isShell: isScripted && ownText === 0 && (isBlank || (awaitsScripts && isBare)),
      mayGrow: isScripted && (isBlank || awaitsScripts || has.writer || has.fetcher || (has.slot && isBare)),
    };
  }
}

const isContainer = (name: string): boolean => CONTAINERS.has(name) || name.includes('-');

function isFrame(name: string, attributes: string): boolean {
  if (name === 'a') return /href/i.test(attributes);
  return name === 'div' ? FRAME_NAME.test(attributes) : FRAMES.has(name) && !attributes.endsWith('/');
}
