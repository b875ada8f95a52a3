/** Follows the text of a page, to know which rank the latest label gave: `Familia:`, `Family:`, `Genera`. */
import { tidy } from '../../../text/tidy.ts';
import { rankOfWord } from '../../taxa/ranks.ts';

const MAX_LABEL_LENGTH = 80;

/** `Genera (12)` and `Fossil genera` give a rank. `Type species` and `Synonyms` do not. */
export function rankOfLabel(label: string): string | undefined {
  const words = tidy(label.slice(-MAX_LABEL_LENGTH)).replace(/ ?\([^()]*\)/g, '');
  const last = words.split(/[,;|>›»–]/).at(-1)!;
  const word = last.trim().replace(/^(?:extant|extinct|fossil|included|overview of) /i, '');
  // The F of an index from A to Z is no form.
  return word.length > 3 ? rankOfWord(word) : undefined;
}

export class LabelTracker {
  /** It holds until the next label or heading. */
  rank?: string;
  /** Whether the label ends in a colon and stands on the current line. */
  isBeside = false;
  /** Botanists say Division for a phylum, and zoologists for a rank inside a class. */
  isDivision = false;
  /** The text since the latest name, label or line break. */
  private pending = '';
  private hasNameOnLine = false;
  private isUsed = false;

  get followsDagger(): boolean {
    return /†\s*$/.test(this.pending.slice(-8));
  }

  addText(text: string): void {
    const colon = text.lastIndexOf(':');
    if (colon >= 0) {
      this.rank = rankOfLabel(this.pending + text.slice(0, colon));
      this.isDivision = /divisio\w*\s*$/i.test((this.pending + text.slice(0, colon)).slice(-20));
      this.isBeside = true;
      this.isUsed = false;
      this.pending = '';
    }
    this.pending = (this.pending + text.slice(colon + 1).replace(/\s+/g, ' ')).slice(-MAX_LABEL_LENGTH);
  }

  endName(): void {
    this.pending = '';
    this.hasNameOnLine = this.isUsed = true;
  }

  /** At the edge of a block or a cell. A rank word that fills one is a label even without a colon. */
  breakLine(endsHeading: boolean): void {
    const hasWords = /\p{L}/u.test(this.pending);
    if (hasWords || this.isUsed) this.isBeside = false;
    const rank = hasWords && !this.hasNameOnLine ? rankOfLabel(this.pending) : undefined;
    if (rank || (endsHeading && !this.isBeside)) this.rank = rank;
    this.pending = '';
    this.hasNameOnLine = false;
  }
}
