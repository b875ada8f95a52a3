import t from 'tap';
import { mayEndSentence, tokensOf } from '../../lib/text/tokens.ts';

const split = (text: string) => text.split(' ').flatMap((run) => tokensOf(run).map((token) => token.text));

t.test('German forms for all genders and Swiss numbers are one token', async (t) => {
  const whole = "Lehrer*innen Schüler:innenrat Bürger_innen Autor:in 10’022 1'000.50";
  t.same(split(whole), whole.split(' '));
  t.same(split('log_in Ort:innerhalb 3*in *innen'), 'log _ in Ort : innerhalb 3 * in * innen'.split(' '));
});

t.test(
  'short forms before a number or a noun end no sentence, but words that look like them do',
  async (t) => {
    const runs = 'Mio. Mrd. Okt. (Abs. Hauptstr. Karl-Marx-Str. zzgl. mio. abs. Jan. Euro.'.split(' ');
    t.same(runs.filter(mayEndSentence), ['mio.', 'abs.', 'Jan.', 'Euro.']);
  },
);
