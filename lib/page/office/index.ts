/** The text of a DOCX, ODT or EPUB file. Each is a zip of markup, which is turned into HTML and read as that. */
import { messageOf } from '../../base/errors.ts';
import { fullBlocks } from '../../html/main/index.ts';
import { FailureError } from '../../records/failures.ts';
import { OFFICE_TYPES } from '../content-type.ts';
import type { FileContent } from '../file-content.ts';
import { convertDocx } from './docx.ts';
import { convertEpub } from './epub.ts';
import type { Converted } from './facts.ts';
import { convertOdt } from './odt.ts';
import { Zip } from './zip.ts';

/** Word keeps a file with a password in the container of its older format, under this name. */
const ENCRYPTED_DOCX = Buffer.from('EncryptedPackage', 'utf16le');

/** `withInline` is as for `fullBlocks`. */
export async function readOffice(
  bytes: Buffer,
  url: string,
  style: { withInline: boolean },
): Promise<FileContent> {
  if (bytes[0] === 0xd0 && bytes.includes(ENCRYPTED_DOCX))
    throw new FailureError('office_encrypted', 'the file needs a password');
  let type: string;
  let converted: Converted;
  try {
    [type, converted] = await convert(new Zip(bytes));
  } catch (error) {
    if (error instanceof FailureError) throw error;
    throw new FailureError('office_broken', `the file cannot be read: ${messageOf(error)}`);
  }
  const { parts, facts } = converted;
  const blocks = parts.flatMap((html) => fullBlocks(html, url, style));
  const heading = blocks[0]?.type === 'heading' ? blocks[0].text : '';
  return { type, blocks, facts: { ...facts, title: facts.title || heading } };
}

/** Servers often call these files plain zips, so only the parts tell which kind one is. */
async function convert(zip: Zip): Promise<[type: string, Converted]> {
  if (zip.names.has('META-INF/container.xml')) return [OFFICE_TYPES.epub, convertEpub(zip)];
  if (zip.names.values().some((name) => /^word\/document\d*\.xml$/.test(name)))
    return [OFFICE_TYPES.docx, await convertDocx(zip)];
  const declared = zip.unpack((name) => name === 'mimetype').get('mimetype');
  if (new TextDecoder().decode(declared).startsWith(OFFICE_TYPES.odt))
    return [OFFICE_TYPES.odt, convertOdt(zip)];
  throw new FailureError('unsupported_type', 'no text can be read from a zip that is not DOCX, ODT or EPUB');
}
