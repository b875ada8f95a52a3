/** Finds similar sketches in constant time: only those that agree on a whole band of bins are compared. */
import { avalanche } from './fingerprint.ts';
import { BINS, similarity } from './sketch.ts';
import { withRoom } from '../base/typed-arrays.ts';

/** In 32-bit words. */
export const SKETCH_LENGTH = BINS / 4;
const BANDS = 32;
/** A band that many texts share is boilerplate. Listing them all would make the time quadratic. */
const MAX_PER_BAND = 4;
/** A band's bins lie far apart, so as not to borrow from one shingle. An odd step puts no bin in two bands. */
const ROW_STEP = 197;

export interface Match {
  /** Counts the sketches added, from 0. */
  entry: number;
  similarity: number;
}

export class SketchIndex {
  private size = 0;
  private sketches = new Int32Array(SKETCH_LENGTH << 6);
  /** Pairs of a band's hash and an entry plus one, placed by the hash's top bits. */
  private slots = new Int32Array(2 << 12);
  private shift = 32 - 12;
  private readonly binsPerBand: number;
  private readonly filled = new Int32Array(BINS);
  private readonly bands = new Int32Array(BANDS);

  constructor(private readonly threshold: number) {
    // At the threshold a band agrees one time in five, so that all 32 miss less than once in a thousand.
    this.binsPerBand = Math.max(1, Math.min(BINS / BANDS, Math.floor(Math.log(5) / Math.log(1 / threshold))));
  }

  /** The most similar entry that reaches the threshold. If there is none, the sketch at `at` is added. */
  findOrAdd(sketches: Int32Array, at: number): Match | undefined {
    const best = this.find(sketches, at);
    if (!best) this.append(sketches, at);
    return best;
  }

  find(sketches: Int32Array, at: number): Match | undefined {
    this.readBands(sketches, at);
    const { slots } = this;
    const compared = new Set<number>();
    let best: Match | undefined;
    for (const band of this.bands) {
      for (
        let slot = 2 * (band >>> this.shift);
        slots[slot + 1] !== 0;
        slot = (slot + 2) & (slots.length - 1)
      ) {
        const entry = slots[slot + 1]! - 1;
        if (slots[slot] !== band || compared.has(entry)) continue;
        compared.add(entry);
        const found = similarity(sketches, at, this.sketches, entry * SKETCH_LENGTH);
        if (found >= this.threshold && found > (best?.similarity ?? 0)) best = { entry, similarity: found };
      }
    }
    return best;
  }

  add(sketches: Int32Array, at: number): void {
    this.readBands(sketches, at);
    this.append(sketches, at);
  }

  private readBands(sketches: Int32Array, at: number): void {
    const bins = new Uint8Array(sketches.buffer, sketches.byteOffset + 4 * at, BINS);
    // A short text leaves bins empty. Each borrows from the next one in use, with the distance to it.
    let borrowed = bins.findIndex((value) => value !== 0);
    borrowed = (borrowed << 8) | bins[borrowed]!;
    for (let bin = BINS - 1; bin >= 0; bin--) this.filled[bin] = borrowed = bins[bin]! || borrowed + 256;
    for (let band = 0; band < BANDS; band++) {
      let hash = avalanche(band + 1);
      for (let row = 0; row < this.binsPerBand; row++) {
        hash = avalanche(hash + this.filled[(band * (BINS / BANDS) + row * ROW_STEP) % BINS]!);
      }
      this.bands[band] = hash;
    }
  }

  private append(sketches: Int32Array, at: number): void {
    this.sketches = withRoom(this.sketches, (this.size + 1) * SKETCH_LENGTH);
    this.sketches.set(sketches.subarray(at, at + SKETCH_LENGTH), this.size++ * SKETCH_LENGTH);
    if (this.size * BANDS > this.slots.length / 3) {
      const old = this.slots;
      this.slots = new Int32Array(2 * old.length);
      this.shift--;
      for (let slot = 0; slot < old.length; slot += 2)
        if (old[slot + 1] !== 0) this.place(old[slot]!, old[slot + 1]!);
    }
    for (const band of this.bands) this.place(band, this.size);
  }

  private place(band: number, entryPlusOne: number): void {
    const { slots } = this;
    let slot = 2 * (band >>> this.shift);
    for (let listed = 0; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      if (slots[slot] === band && ++listed === MAX_PER_BAND) return;
    }
    slots[slot] = band;
    slots[slot + 1] = entryPlusOne;
  }
}
