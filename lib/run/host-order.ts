/** Lets each host's responses through in the order of their requests, so that two crawls of a site agree. */

/** A response that takes this long no longer holds up those behind it. */
export const PATIENCE_MS = 1000;

interface Place<Item> {
  item?: Item;
  isPassedOver: boolean;
}

interface Line<Item> {
  places: Place<Item>[];
  timer?: NodeJS.Timeout;
}

export class HostOrder<Item> {
  private readonly lines = new Map<string, Line<Item>>();

  constructor(private readonly pass: (item: Item) => void) {}

  /** Takes a place in a host's line, and returns the function that fills it. */
  reserve(host: string): (item: Item) => void {
    const place: Place<Item> = { item: undefined, isPassedOver: false };
    const line = this.lines.get(host) ?? { places: [], timer: undefined };
    this.lines.set(host, line);
    line.places.push(place);
    return (item) => {
      if (place.isPassedOver) return this.pass(item);
      place.item = item;
      if (place === line.places[0]) this.advance(host, line);
      else line.timer ??= setTimeout(() => this.advance(host, line, true), PATIENCE_MS);
    };
  }

  /** Lets through all that has come. */
  flush(): void {
    for (const [host, line] of this.lines) this.advance(host, line, true);
  }

  private advance(host: string, line: Line<Item>, isImpatient = false): void {
    const { places } = line;
    const lastFilled = places.findLastIndex(({ item }) => item !== undefined);
    const firstEmpty = places.findIndex(({ item }) => item === undefined);
    const count = isImpatient || firstEmpty < 0 ? lastFilled + 1 : firstEmpty;
    for (const place of places.splice(0, count)) {
      if (place.item === undefined) place.isPassedOver = true;
      else this.pass(place.item);
    }
    if (count > lastFilled) {
      clearTimeout(line.timer);
      line.timer = undefined;
    } else line.timer?.refresh();
    if (places.length === 0) this.lines.delete(host);
  }
}
