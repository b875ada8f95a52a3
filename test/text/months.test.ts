import t from 'tap';
import { monthNamed } from '../../lib/text/months.ts';

t.test('a month in a foreign language is read as in its own, or not at all', async (t) => {
  const unread = new Set<string>();
  for (const language of 'en de fr es it pt nl ca cs da el fi hr hu id nb pl ro ru sv tr uk'.split(' ')) {
    const format = new Intl.DateTimeFormat(language, { month: 'long', timeZone: 'UTC' });
    for (let month = 1; month <= 12; month++) {
      const name = format.format(Date.UTC(2000, month - 1));
      if (monthNamed(name, language) !== month || monthNamed(name, 'en') !== month) unread.add(name);
    }
  }
  // These begin the names of two months.
  t.same([...unread], ['červen', 'listopad']);
});
