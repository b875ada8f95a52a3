/**
 * parse5's tokenizer, with a short cut for what makes up nearly all of a page: well-formed tags, and runs of text.
 * It takes these whole instead of a character at a time, and leaves anything unusual to the standard's own rules.
 */
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { InsertionMode, Token, Tokenizer, type Parser, type TreeAdapterTypeMap } from 'parse5';

const { CHARACTER, WHITESPACE_CHARACTER, START_TAG, END_TAG } = Token.TokenType;
const [SLASH, LESS_THAN, GREATER_THAN] = [0x2f, 0x3c, 0x3e];

const TAG_NAME = /[a-z][a-z\d:-]*(?=[ \t\n/>])/y;
const ATTRIBUTE = /[ \t\n]+([a-z][a-z\d:_.-]*)(?:="([^"]*)"|='([^']*)'|(?=[ \t\n/>]))/y;
const TAG_END = /[ \t\n]*\/?>/y;
const SPACES = /[ \t\n\f]*/y;
/** Each is compared with those before it. */
const MAX_ATTRIBUTES = 32;

/** For a whole page, without carriage returns or NULs, parsed without source locations. */
export class QuickTokenizer<Nodes extends TreeAdapterTypeMap> extends Tokenizer {
  constructor(private readonly parser: Parser<Nodes>) {
    super(parser.options, parser);
    this.preprocessor.bufferWaterline = Infinity;
  }

  protected override _stateData(codePoint: number): void {
    const isTaken = codePoint === LESS_THAN ? this.takeTag() : isWhole(codePoint) && this.takeText();
    if (!isTaken) super._stateData(codePoint);
  }

  protected override _stateScriptData(codePoint: number): void {
    if (isWhole(codePoint) && codePoint !== LESS_THAN) this.addText(CHARACTER, this.takeRun());
    else super._stateScriptData(codePoint);
  }

  protected override _stateRawtext(codePoint: number): void {
    if (isWhole(codePoint) && codePoint !== LESS_THAN) this.addText(CHARACTER, this.takeRun());
    else super._stateRawtext(codePoint);
  }

  private takeTag(): boolean {
    const { html, pos } = this.preprocessor;
    const isEnd = html.charCodeAt(pos + 1) === SLASH;
    const nameStart = pos + (isEnd ? 2 : 1);
    let at = endOf(TAG_NAME, html, nameStart);
    if (at < 0) return false;
    const tagName = html.slice(nameStart, at);
    const attrs: Token.Attribute[] = [];
    while (html.charCodeAt(at) !== GREATER_THAN) {
      ATTRIBUTE.lastIndex = at;
      const found = ATTRIBUTE.exec(html);
      if (!found) break;
      const name = found[1]!;
      const value = found[2] ?? found[3] ?? '';
      if (attrs.length === MAX_ATTRIBUTES || attrs.some((other) => other.name === name)) return false;
      attrs.push({ name, value: value.includes('&') ? decodeHTMLAttribute(value) : value });
      at = ATTRIBUTE.lastIndex;
    }
    const end = html.charCodeAt(at) === GREATER_THAN ? at + 1 : endOf(TAG_END, html, at);
    if (end < 0) return false;
    this._flushRun('');
    this.preprocessor.pos = end - 1;
    this.currentToken = {
      type: isEnd ? END_TAG : START_TAG,
      tagName,
      tagID: 0,
      selfClosing: html.charCodeAt(end - 2) === SLASH,
      ackSelfClosing: false,
      attrs,
      location: null,
    };
    this.emitCurrentTagToken();
    return true;
  }

  /** Only in the body and in cells is white space after a letter treated just as the letter is. */
  private takeText(): boolean {
    const { html, pos } = this.preprocessor;
    const spacesEnd = endOf(SPACES, html, pos);
    const mode = this.parser.insertionMode;
    if (spacesEnd > pos) {
      this.preprocessor.pos = spacesEnd - 1;
      this.addText(WHITESPACE_CHARACTER, html.slice(pos, spacesEnd));
    } else if ((mode === InsertionMode.IN_BODY || mode === InsertionMode.IN_CELL) && html[pos] !== '&') {
      const run = this.takeRun();
      this.addText(CHARACTER, run.includes('&') ? decodeHTML(run) : run);
    } else return false;
    return true;
  }

  /** From the current character to the next `<`. */
  private takeRun(): string {
    const { html, pos } = this.preprocessor;
    const next = html.indexOf('<', pos);
    const end = next < 0 ? html.length : next;
    this.preprocessor.pos = end - 1;
    return html.slice(pos, end);
  }

  private addText(type: Token.CharacterToken['type'], text: string): void {
    this._ensureCharacterToken(type);
    this._flushRun(text);
  }
}

/** Neither the end of the page nor a surrogate pair, so that it stands at the current position alone. */
function isWhole(codePoint: number): boolean {
  return codePoint > 0 && codePoint <= 0xffff;
}

/** Where a match that begins at `start` ends, or -1. */
function endOf(pattern: RegExp, html: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(html) ? pattern.lastIndex : -1;
}
