import t from 'tap';
import { dedupe } from '../../dist/library/index.js';
import { seeded } from '../support/random.ts';

const random = seeded('near');
const prose = (length) => Array.from({ length }, () => `w${random.below(50_000)}`);
async function marked(texts, near = 0.8) {
  const records = [];
  for await (const record of dedupe(
    texts.map((text, id) => ({ id, text })),
    { near, mark: true },
  ))
    records.push(record);
  return records;
}
const duplicates = async (texts) =>
  (await marked(texts)).filter(({ duplicate }) => duplicate).map(({ id }) => id);

t.test('one changed character in a script without spaces', async (t) => {
  const paragraphs = [
    '蝴蝶是鳞翅目昆虫的一类，它们白天活动，翅膀色彩鲜艳，幼虫多以植物的叶片为食。',
    '今天的会议讨论了明年的预算安排，各部门负责人分别汇报了工作进展和遇到的困难。',
    'チョウは昼間に活動する昆虫で、その幼虫はおもに植物の葉を食べて育ち、やがてさなぎになります。',
    'ผีเสื้อเป็นแมลงที่ออกหากินในเวลากลางวัน มีปีกสีสันสวยงาม และตัวหนอนกินใบพืชเป็นอาหารจนกว่าจะเข้าดักแด้',
  ];
  const changed = paragraphs.map((text) => text.slice(0, 20) + text[1] + text.slice(21));
  t.same(await duplicates([...paragraphs, ...changed]), [4, 5, 6, 7]);
});

t.test('texts shorter than a shingle', async (t) => {
  t.same(await duplicates(['Not found', 'not  found!', 'found not', 'Not', '蝶', '蛾', '蝶']), [1, 6]);
});

t.test('similarity is as near to the truth as the manual says', async (t) => {
  for (const length of [40, 400, 2000]) {
    const pairs = Array.from({ length: 50 }, () => prose(length + 2)).flatMap((words) => [
      words.join(' '),
      [...words.slice(0, 0.9 * length + 2), ...prose(0.1 * length)].join(' '),
    ]);
    const found = (await marked(pairs, 0.7)).filter(({ duplicate }) => duplicate);
    t.same(
      found.map(({ id, duplicate_of: first }) => id - first),
      Array(50).fill(1),
    );
    t.ok(found.filter(({ similarity }) => Math.abs(similarity - 0.9 / 1.1) <= 0.04).length >= 46);
  }
});

t.test('shared boilerplate neither makes nor hides duplicates', async (t) => {
  const boilerplate = prose(300).join(' ');
  const pages = Array.from({ length: 1000 }, () => `${boilerplate} ${prose(100).join(' ')}`);
  const copies = pages.slice(-100).map((page) => `${page} ${prose(10).join(' ')}`);
  t.same(
    await duplicates([...pages, ...copies]),
    copies.map((_, index) => 1000 + index),
  );
});
