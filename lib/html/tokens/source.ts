import { withRoom } from '../../base/typed-arrays.ts';

/** A string beside a copy of its code units, which are much quicker to read one by one. */
export class Source {
  text = '';
  units = new Uint16Array(1 << 20);

  load(text: string): this {
    this.text = text;
    this.units = withRoom(this.units, text.length);
    Buffer.from(this.units.buffer).write(text, 'utf16le');
    return this;
  }

  /** Whether the text between two offsets is `name`, in any case. */
  isNameAt(start: number, end: number, name: string): boolean {
    if (end - start !== name.length) return false;
    for (let index = 0; index < name.length; index++) {
      if ((this.units[start + index]! | 0x20) !== name.charCodeAt(index)) return false;
    }
    return true;
  }
}
