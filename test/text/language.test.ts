import { eld } from 'eld/medium';
import t from 'tap';
import { LanguageModel } from '../../lib/text/language-model.ts';
import { detectLanguage } from '../../lib/text/language.ts';

const TEXTS = {
  en: 'The old oak by the river has stood there for more than three hundred years, and it is still growing.',
  de: 'Die alte Eiche am Fluss steht dort seit mehr als dreihundert Jahren und wächst noch immer.',
  fr: 'Le vieux chêne au bord de la rivière est là depuis plus de trois cents ans, et il pousse encore.',
  no: 'Den gamle eika ved elva har stått der i mer enn tre hundre år, og ingen vet hva som skjer med den nå.',
  id: 'Pohon tua di tepi sungai itu masih bisa tumbuh karena tanahnya sangat subur dan tidak pernah kering.',
  ms: 'Pokok tua di tepi sungai itu masih boleh hidup kerana tanahnya sangat subur dan tidak pernah kering.',
  ru: 'Старый дуб у реки стоит там уже больше трёхсот лет и всё ещё растёт.',
  fa: 'درخت بلوط پیر کنار رودخانه بیش از سیصد سال است که آنجا ایستاده و هنوز رشد می‌کند.',
  ar: 'تقف شجرة البلوط القديمة بجانب النهر منذ أكثر من ثلاثمائة عام وما زالت تنمو.',
  ja: '川のそばの古い樫の木は三百年以上そこに立っていて、今も成長しています。',
  ko: '강가의 오래된 참나무는 삼백 년 넘게 그곳에 서 있으며 지금도 자라고 있습니다.',
  zh: '河邊的老橡樹已經在那裡生長了三百多年，現在仍然繼續長高。',
};
const WELSH =
  "Mae'r hen dderwen wrth yr afon wedi sefyll yno ers dros dri chan mlynedd, ac mae'n dal i dyfu.";

t.test('the text decides, whatever its page claims', async (t) => {
  for (const [language, text] of Object.entries(TEXTS)) {
    t.same([detectLanguage(text), detectLanguage(text, 'it-IT')], [language, language]);
  }
  t.equal(detectLanguage(TEXTS.en, 'cy'), 'en');
  t.equal(detectLanguage('河边的老橡树已经在那里生长了三百多年。'), 'zh');
});

t.test("the packed model ranks languages as eld's own detector does", async (t) => {
  const model = new LanguageModel();
  for (const text of Object.values(TEXTS)) {
    const words = text
      .toLowerCase()
      .replace(/\P{L}+/gu, ' ')
      .trim();
    const scores = model.score(words);
    t.equal(model.languages[scores.indexOf(Math.max(...scores))], eld.detect(words).language, text);
  }
});

t.test('most of a long text decides, not its start', async (t) => {
  t.equal(detectLanguage(`${TEXTS.en} `.repeat(30) + `${TEXTS.de} `.repeat(90)), 'de');
});

t.test('a language that the model lacks', async (t) => {
  t.same(
    ['', 'cy-GB', 'jp', '{{lang}}'].map((tag) => detectLanguage(WELSH, tag)),
    ['und', 'cy', 'und', 'und'],
  );
  t.equal(detectLanguage(TEXTS.no, 'nb_NO'), 'nb');
  t.equal(detectLanguage('ដើមឈើចាស់នៅក្បែរទន្លេ', 'en'), 'und');
});

t.test('very short texts', async (t) => {
  t.same(
    ['', '12 345', 'OK', 'Page not found', '你好'].map((text) => detectLanguage(text)),
    ['und', 'und', 'und', 'en', 'zh'],
  );
  t.equal(detectLanguage('Home', 'fra'), 'fr');
});
