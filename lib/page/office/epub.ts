/** An EPUB book's chapters, in the order of its spine. */
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { FailureError } from '../../records/failures.ts';
import { closeEmptyTags } from '../page.ts';
import { commonFacts, textsOf, type Converted } from './facts.ts';
import { markupOf, type Zip } from './zip.ts';

/** A note's mark that only the book's style sheet raises. */
const NOTE_MARK = /(<sup\b[^<>]*>\s*)?<a\s[^<>]*>[^<>]{1,12}<\/a>/g;

/** Left on the line, a mark would become a part of the word or number before it. */
const withRaisedMarks = (html: string): string =>
  html.replace(NOTE_MARK, (link, raised?: string) =>
    !raised && /\s(?:epub:type|role)=["'][\w -]{0,40}noteref/.test(link) ? `<sup>${link}</sup>` : link,
  );

export function convertEpub(zip: Zip): Converted {
  const path = zip.elementsIn('META-INF/container.xml')('rootfile')[0]?.attribs['full-path'] ?? '';
  const find = zip.elementsIn(path);
  const items = new Map(find('item').map(({ attribs }) => [attribs.id, attribs]));
  const names = new Set<string>();
  for (const { attribs } of find('itemref')) {
    const { href, 'media-type': type = 'html', properties = '' } = items.get(attribs.idref) ?? {};
    if (href === undefined) throw new Error('its spine names a chapter that it does not have');
    // The table of contents only repeats the headings.
    if (/html|xml/.test(type) && !properties.split(' ').includes('nav'))
      names.add(posix.join(posix.dirname(path), unescape(href.replace(/#.*/, ''))));
  }
  if (names.size === 0) throw new Error('it lists no chapters');
  // Many books encrypt only their fonts.
  const locked = zip.elementsIn('META-INF/encryption.xml')('CipherReference');
  if (locked.some(({ attribs }) => names.has(unescape(attribs.URI ?? ''))))
    throw new FailureError('office_encrypted', 'the book is locked against copying');
  const chapters = zip.unpack((name) => names.has(name));
  const published = find('date').filter(
    ({ attribs }) => (attribs['opf:event'] ?? 'publication') === 'publication',
  );
  return {
    parts: [...names].map((name) => withRaisedMarks(closeEmptyTags(markupOf(name, chapters.get(name))))),
    facts: {
      ...commonFacts(find),
      tags: textsOf(find('subject')),
      // Calibre writes the year 0101 for an unknown date.
      date: /^[12]\d{3}(?:-\d\d){0,2}/.exec(textsOf(published)[0] ?? '')?.[0],
    },
  };
}
