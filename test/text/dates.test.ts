import t from 'tap';
import { dateIn, daysIn } from '../../lib/text/dates.ts';

t.test('dates in no stated language', async (t) => {
  for (const text of [
    '2020-03-04T01:00+09:00',
    '2020/3/4',
    '20200304',
    'Wed, 04 Mar 2020 10:00',
    'March 4th, 2020',
    '2020年3月4日',
    '2020년 3월 4일',
    '2020. 3. 4.',
    '04.03.2020 10:00',
    '4. Mar 2020',
    '4. März 2020',
    '4 de marzo de 2020',
    '4 марта 2020 г.',
    '4 maaliskuuta 2020',
    'Wed Mar 04 10:00:00 CET 2020',
    '２０２０年３月４日',
    'İzmir, 4TH MARCH 2020',
    '10:30 - 4 March 2020',
  ]) {
    t.equal(dateIn(text), '2020-03-04', text);
  }
  t.same(
    ['25/03/2020', '3/25/2020'].map((text) => dateIn(text)),
    ['2020-03-25', '2020-03-25'],
  );
  t.equal(dateIn('5 marraskuuta 2020'), '2020-11-05');
  t.same(
    ['2020', 'May 2020'].map((text) => dateIn(text)),
    ['2020', '2020-05'],
  );
  for (const text of [
    '03/04/2020',
    '3–5 May 2020',
    '3. - 5. Mai 2020',
    '2020-02-30',
    '0001-01-01T00:00',
    '1970-01-01',
    '2563-03-04',
    '1399/03/04',
    '4 listopada 2020',
    '4 marks 2020',
    'Issue 2020',
    '1583280000',
    '',
  ]) {
    t.equal(dateIn(text), undefined, text);
  }
});

t.test('the language tells the day from the month', async (t) => {
  for (const [text, language, expected] of [
    ['03/04/2020', 'en-US', '2020-03-04'],
    ['04/03/2020', 'en_GB', '2020-03-04'],
    ['le 04/03/20', 'fr', '2020-03-04'],
    ['04/03/2020', 'en', undefined],
    ['04/03/20', 'ja', undefined],
    ['Mittwoch, den 04.03.20', 'de', '2020-03-04'],
    ['Version 1.2.10', 'de', undefined],
    ['10.04.03.20', 'de', undefined],
    ['4. Mrz. 2020', 'de', '2020-03-04'],
    ['März 4, 2020', 'de', '2020-03-04'],
    ['4. Jänner 2020', 'de', '2020-01-04'],
    ['1er fevrier 2020', 'fr', '2020-02-01'],
    ['4 listopada 2020', 'pl', '2020-11-04'],
    ['4. listopada 2020.', 'hr', '2020-10-04'],
    ['2020. március 4.', 'hu', '2020-03-04'],
    ['2020 m. kovo 4 d.', 'lt', '2020-03-04'],
    ['ngày 4 tháng 3 năm 2020', 'vi', '2020-03-04'],
    ['٤ مارس ٢٠٢٠', 'ar', '2020-03-04'],
    ['४ मार्च २०२०', 'hi', '2020-03-04'],
    ['4 มีนาคม 2563', 'th', '2020-03-04'],
    ['4 March 2020', '{{lang}}', '2020-03-04'],
  ])
    t.equal(dateIn(text!, language), expected, `${text} ${language}`);
});

t.test('each day of a text, with its place', async (t) => {
  t.same(daysIn('May 2019: 4 March 2020, 2021-01-02'), [
    { date: '2020-03-04', start: 10, end: 22 },
    { date: '2021-01-02', start: 24, end: 34 },
  ]);
});
