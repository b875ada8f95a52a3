/**
 * parse5's tokenizer, with a short cut for what makes up nearly all of a page: well-formed tags, and runs of text.
 * It takes these whole instead of a character at a time, and leaves anything unusual to the standard's own rules.
 */
import { decodeHTML } from 'entities/decode';
import { InsertionMode, Token, Tokenizer } from 'parse5';
import { endOfName, endOfTag, LESS_THAN, internedName, readAttributes, SLASH } from './tree-markup.ts';
import { parseWellFormedRun, canAppendText, type TreeParser } from './tree-tidy.ts';

const { CHARACTER, WHITESPACE_CHARACTER, START_TAG, END_TAG } = Token.TokenType;
const SPACES = /[ \t\n\f]*/y;
const FIRST_CHECKPOINT = 2048;

/** For a whole page, without carriage returns or NULs, parsed without source locations. */
export class QuickTokenizer extends Tokenizer {
  private checkpoint: number;

  /** `mayStop` is asked at ever longer intervals, in the body and between two tokens, with the position reached. */
  constructor(
    private readonly parser: TreeParser,
    private readonly mayStop?: (position: number) => boolean,
  ) {
    super(parser.options, parser);
    this.preprocessor.bufferWaterline = Infinity;
    this.checkpoint = mayStop ? FIRST_CHECKPOINT : Infinity;
  }

  protected override _stateData(codePoint: number): void {
    if (isWhole(codePoint) && !this.currentCharacterToken) {
      const { html, pos } = this.preprocessor;
      if (pos > this.checkpoint && canAppendText(this.parser)) {
        if (this.mayStop!(pos)) return this.pause();
        this.checkpoint = 3 * pos;
      }
      const end = parseWellFormedRun(this.parser, html, pos, this.checkpoint);
      this.preprocessor.pos = Math.min(end, html.length - 1);
      if (end === html.length) return;
      if (end > pos) codePoint = LESS_THAN;
    }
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
    const nameEnd = endOfName(html, nameStart);
    const end = nameEnd > nameStart ? endOfTag(html, nameEnd) : -1;
    if (end < 0) return false;
    const attrs: Token.Attribute[] = [];
    const attributesEnd = readAttributes(html, nameEnd, attrs);
    this._flushRun('');
    this.preprocessor.pos = end - 1;
    this.currentToken = {
      type: isEnd ? END_TAG : START_TAG,
      tagName: internedName(html, nameStart, nameEnd),
      tagID: 0,
      selfClosing: attributesEnd < end - 1 && html.charCodeAt(end - 2) === SLASH,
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
    SPACES.lastIndex = pos;
    const spacesEnd = SPACES.test(html) ? SPACES.lastIndex : pos;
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
