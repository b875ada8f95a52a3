import t from 'tap';
import { isoDate } from '../../lib/page/feed-dates.ts';

t.test('reads the dates that feeds really have', async (t) => {
  for (const date of [
    'Tue, 14 May 2019 12:30:00 GMT',
    'Tue, 14 May 2019 14:30:00 CEST',
    'Tue, 14 May 2019 14:30:00 +0200 (CEST)',
    'Tue, 14 May 2019 14:30 GMT+2',
    'Tue,  14 May 2019 08:30:00 EDT',
    '14 May 19 18:00:00 IST',
    '14-May-2019 07:00:00 -05:30',
    'Tue May 14 21:30:00 JST 2019',
    'May 14, 2019 2:30 PM CEST',
    'May 14, 2019 12:30 PM',
    '2019/5/14 12:30:00',
    '2019.05.14 12:30',
    '2019-05-14 12:30:00 UTC',
    '2019-5-14T20:30:00+08:00',
    '2019-05-14 12:30:00.000Z',
    '2019年5月14日 12:30',
    'Di, 14 Mai 2019 14:30:00 +0200',
    '14.05.2019 14:30 MESZ',
    'Tuesday, 14-May-19 12:30:00 GMT',
    'May 14th, 2019 8:30am EDT',
  ])
    t.equal(isoDate(date), '2019-05-14T12:30:00Z', date);
  for (const date of ['2019/5/14', 'Tue, 14 May 2019', '2019-05-14+02:00', '2019-05-14-05:00'])
    t.equal(isoDate(date), '2019-05-14', date);
  for (const date of ['2019', '2019-05', '2019-05-14T12:30+02:00']) t.equal(isoDate(date), date);
  for (const date of [
    '',
    'yesterday',
    'issue 12',
    '5/4/2019',
    '2019/14/5',
    '30 Feb 2019 12:30',
    '14 May 2019 25:61',
  ])
    t.equal(isoDate(date), undefined, date);
});
