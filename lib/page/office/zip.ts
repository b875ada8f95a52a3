/** The parts of a zip file that hold markup. Images and fonts are never unpacked. */
import { unzipSync, zipSync } from 'fflate';
import { parseDocument, DomUtils } from 'htmlparser2';
import { FailureError } from '../../records/failures.ts';
import { decodeBody } from '../charset.ts';

/** The markup of a novel is about 2 MB, and that of a thesis in Word about 10 MB. */
export const MAX_UNPACKED_BYTES = 100e6;

export type XmlElement = ReturnType<typeof DomUtils.findAll>[number];

export class Zip {
  readonly names = new Set<string>();
  private unpackedBytes = 0;

  constructor(private readonly bytes: Uint8Array) {
    unzipSync(bytes, { filter: ({ name }) => !this.names.add(name) });
  }

  /** The sizes that the file states are added up before anything is unpacked, and fflate gives no more than those. */
  unpack(isWanted: (name: string) => boolean): Map<string, Uint8Array> {
    unzipSync(this.bytes, {
      filter: ({ name, size, originalSize }) => {
        if (isWanted(name)) this.unpackedBytes += Math.max(size, originalSize);
        return false;
      },
    });
    if (this.unpackedBytes > MAX_UNPACKED_BYTES)
      throw new FailureError(
        'too_complex',
        `the file unpacks to more than ${MAX_UNPACKED_BYTES / 1e6} MB of markup`,
      );
    return new Map(Object.entries(unzipSync(this.bytes, { filter: ({ name }) => isWanted(name) })));
  }

  /** A zip of the wanted parts alone, for a library that would unpack without a limit. */
  repack(isWanted: (name: string) => boolean, rewrite: (markup: string, name: string) => string): Buffer {
    const parts = this.unpack(isWanted);
    for (const [name, part] of parts) parts.set(name, Buffer.from(rewrite(markupOf(name, part), name)));
    return Buffer.from(zipSync(Object.fromEntries(parts), { level: 0 }).buffer);
  }

  markup(name: string): string {
    return markupOf(name, this.unpack((each) => each === name).get(name));
  }

  /** Returns a function that finds a part's elements by their name without its prefix. A missing part has none. */
  elementsIn(name: string): (localName: string) => XmlElement[] {
    const root = parseDocument(this.names.has(name) ? this.markup(name) : '', { xmlMode: true });
    return (localName) =>
      DomUtils.findAll(({ name }) => name.replace(/^.*:/, '') === localName, root.children);
  }
}

/** fflate checks no checksum, so a part that was cut short shows only by its missing end tag. */
export function markupOf(name: string, bytes: Uint8Array | undefined): string {
  if (!bytes) throw new Error(`it lacks its part ${name}`);
  const { text } = decodeBody(
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    'application/xml',
    true,
  );
  const root = /<([\w:.-]+)/.exec(text.slice(0, 10_000).replace(/<!--[^]*?(?:-->|$)/g, ''))?.[1];
  const isEmpty = text.indexOf('<', text.indexOf(`<${root}`) + 1) < 0 && text.trimEnd().endsWith('/>');
  if (root && !isEmpty && !text.includes(`</${root}`)) throw new Error(`its part ${name} is cut short`);
  return text;
}
