import t from 'tap';
import { numberIn } from '../../lib/text/numbers.ts';

const CASES = [
  ['$1,299.50', undefined, 1299.5],
  ['1.299,50 €', undefined, 1299.5],
  ['1 299,5 zł', undefined, 1299.5],
  ["CHF 1'299.–", 'de-CH', 1299],
  ['1.299', 'de', 1299],
  ['1.299', 'en', 1.299],
  ['1,299', 'en', 1299],
  ['1,299', 'fr', 1.299],
  ['1,299', undefined, null],
  ['1.299', 'xx', null],
  ['0,125', 'en', 0.125],
  ['12,5', 'en', 12.5],
  ['1.234.567', 'en', 1234567],
  ['₹1,23,456.7', undefined, 123456.7],
  ['۱۲٬۳۴۵٫۶', 'fa', 12345.6],
  ['−3.5 °C', 'en', -3.5],
  ['-$4', 'en', -4],
  ['.5', 'en', 0.5],
  ['Rs.500', 'en', 500],
  ['12,- €', 'de', 12],
  ['EUR12', 'de', 12],
  ['In stock (22 available)', 'en', 22],
  ['45 m2', 'en', 45],
  ['€9.90 incl. 19% VAT', 'en', 9.9],
  ['0', 'en', 0],
  ['was $10, now $8', 'en', null],
  ['10–20 €', 'de', null],
  ['$10-20', 'en', null],
  ['4.5 out of 5', 'en', null],
  ['1.2k', 'en', null],
  ['3 million', 'en', null],
  ['£3.4m', 'en', null],
  ['USD 2 bn', 'en', null],
  ['($5.00)', 'en', null],
  ['3.4m', 'en', 3.4],
  ['(12)', 'en', 12],
  ['–3 °C', 'en', -3],
  ['Depth – 3', 'en', 3],
  ['1.2.3', 'en', null],
  ['03.04.2020', 'de', null],
  ['sold out', 'en', null],
  ['1e3', 'en', null],
] as const;

t.test('a number is read, or is null where it could be misread', async (t) => {
  for (const [text, language, expected] of CASES)
    t.equal(
      numberIn(text, () => language),
      expected,
      `${text} in ${language}`,
    );
  t.equal(JSON.stringify(numberIn('No. 1234567890123456781', () => 'en')), '1234567890123456781');
});
