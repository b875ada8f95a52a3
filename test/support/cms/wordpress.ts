/** A real WordPress from Debian's packages, on loopback, whose every word the tests know. */
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, startMariadb, type TestServer } from '../databases.ts';
import { tempDir } from '../run.ts';
import { phpIn, type Test } from './php.ts';
import { prose } from './prose.ts';

const INSTALLED = '/usr/share/wordpress';
const script = (name: string) => join(import.meta.dirname, 'wordpress', name);

/** A classic theme and a block theme. */
export const THEMES = ['twentytwentyone', 'twentytwentythree'] as const;
/** Who can log in at /wp-login.php. */
export const READER = { user: 'reader', password: 'hawk-moth-1758' };
/** In every comment, and nowhere else. */
export const COMMENT_WORD = 'splendid';

const AUTHORS = ['Ada Quill', 'Ben Rowan', 'Cleo Marlow'];
const CATEGORIES = ['Fieldwork', 'Specimens', 'Weather', 'Equipment'];
const TAGS = ['lepidoptera', 'wetlands', 'nocturnal', 'migration', 'botany', 'sketches'];
/** Posts about what an action link does, which are not such links. */
const TITLES = ['Edit your photos', 'History', 'Print', 'Reply', 'Delete', 'Share'];

interface Draft {
  type: 'post' | 'page';
  title: string;
  /** Paragraphs, with an empty line between them. */
  text: string;
  author: string;
  categories: string[];
  tags: string[];
  comments: string[];
  /** In UTC, as `2021-03-04 12:00:00`; now if there is none. */
  date?: string;
}

export interface Post extends Draft {
  id: number;
  url: string;
}

/** Every tenth post is one sentence, and every seventh is long. One has a tag to itself. */
function draft(number: number): Draft {
  const { title, sentence, paragraphs } = prose(`post ${number}`);
  const isShort = number % 10 === 9;
  return {
    type: 'post',
    title: TITLES[number] ?? title(),
    text: isShort ? sentence() : paragraphs(number % 7 === 0 ? 14 : 1 + (number % 4)).join('\n\n'),
    author: AUTHORS[number % AUTHORS.length]!,
    categories: [CATEGORIES[number % CATEGORIES.length]!],
    tags: number === 14 ? ['solitary'] : [TAGS[number % 6]!, TAGS[(number + 2) % 6]!],
    comments: Array.from(
      { length: number % 3 === 0 ? 1 + (number % 4) : 0 },
      () => `How ${COMMENT_WORD}! ${sentence()} ${sentence()}`,
    ),
  };
}

const hoursAfter = (start: string, hours: number) =>
  new Date(Date.parse(start) + hours * 3_600_000).toISOString().slice(0, 19).replace('T', ' ');

/**
 * Starts a site of 61 posts and 3 pages, with a sitemap. Its tables have a prefix of their own, so sites and tests
 * can share one `database`.
 */
export async function startWordpress(
  t: Test,
  { theme = THEMES[0], database }: { theme?: (typeof THEMES)[number]; database?: TestServer } = {},
) {
  const [folder, port] = [tempDir(), await freePort()];
  for (const name of readdirSync(INSTALLED).filter((name) => !/^wp-con(fig|tent)|^\./.test(name)))
    symlinkSync(join(INSTALLED, name), join(folder, name));
  symlinkSync(script('config.php'), join(folder, 'wp-config.php'));
  mkdirSync(join(folder, 'wp-content/mu-plugins'), { recursive: true });
  symlinkSync(join(INSTALLED, 'wp-content/themes'), join(folder, 'wp-content/themes'));
  symlinkSync(script('plugin.php'), join(folder, 'wp-content/mu-plugins/plugin.php'));
  const php = phpIn(folder, {
    SITE_PORT: String(port),
    SITE_DATABASE: (database ?? (await startMariadb(t))).url,
  });
  const manage = async (task: string, input: unknown) =>
    JSON.parse(await php.run([script('manage.php'), task], JSON.stringify(input)));

  const published = new Map<number, Post>();
  let drafts = 0;
  async function insert(task: string, items: Draft[]) {
    const places: { id: number; url: string }[] = await manage(task, items);
    const posts = items.map((item, index): Post => ({ ...item, ...places[index]! }));
    for (const post of posts) published.set(post.id, post);
    return posts;
  }
  async function update(post: Post, changes: { text?: string; slug?: string; status?: string }) {
    Object.assign(post, await manage('update', { id: post.id, ...changes }));
    post.text = changes.text ?? post.text;
    return post;
  }

  await manage('install', { theme, authors: AUTHORS, reader: READER });
  await insert('add', [
    ...Array.from({ length: 61 }, (_, index) => ({
      ...draft(drafts++),
      date: hoursAfter('2021-01-04T12:00Z', index * 9 * 24),
    })),
    ...['About', 'Methods', 'Collections'].map((title, index) => ({
      ...draft(0),
      type: 'page' as const,
      title,
      text: prose(title)
        .paragraphs(1 + 2 * index)
        .join('\n\n'),
      date: '2021-01-01 12:00:00',
      categories: [],
      tags: [],
      comments: [],
    })),
  ]);

  return {
    ...(await php.serve(t, port, folder, script('router.php'))),
    /** The posts and pages that a visitor can read now. The functions below change these objects. */
    posts: () => [...published.values()],
    add: async (fields: Partial<Draft> = {}) =>
      (await insert('add', [{ ...draft(drafts++), ...fields }]))[0]!,
    /** Adds posts older than the others, without comments, straight into the tables. */
    addMany: (count: number) =>
      insert(
        'addMany',
        Array.from({ length: count }, () => ({
          ...draft(drafts++),
          comments: [],
          date: hoursAfter('2018-01-01T00:00Z', drafts * 7),
        })),
      ),
    change: (post: Post, text = prose(post.text).paragraphs(2).join('\n\n')) => update(post, { text }),
    /** The old URL then answers 301. */
    rename: (post: Post, slug: string) => update(post, { slug }),
    /** The URL then answers 404. */
    async withdraw(post: Post) {
      await manage('update', { id: post.id, status: 'draft' });
      published.delete(post.id);
    },
    async restore(post: Post, text?: string) {
      published.set(post.id, await update(post, { status: 'publish', text }));
    },
    /** `lastmod` adds the dates that WordPress itself gives from 6.5 on. */
    setSitemap: (kind: 'off' | 'stock' | 'lastmod') => manage('options', { test_sitemap: kind }),
    /** A private site sends visitors to its login form. */
    setPrivate: (isPrivate: boolean) => manage('options', { test_private: Number(isPrivate) }),
    /** Ends every session, as if its time were up. */
    endSessions: () => manage('endSessions', null),
    /** Its posts, comments and users. */
    contents: () => manage('contents', null),
    setTheme: (name: (typeof THEMES)[number]) => manage('theme', name),
  };
}
