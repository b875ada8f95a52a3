/** A real MediaWiki from Debian's package, on loopback, whose every word the tests know. */
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { freePort } from '../databases.ts';
import { tempDir } from '../run.ts';
import { phpIn, type Test } from './php.ts';
import { prose } from './prose.ts';

const INSTALLED = '/usr/share/mediawiki';

/** Who can log in at Special:UserLogin. */
export const EDITOR = { user: 'Editor', password: 'hawk-moth-1758' };

/** Some are about what an action link does, and are not such links. */
const TITLES =
  `Main Page,History,Edit,Print,Special relativity,Diff,Export,Heron,Otter,Willow,Silver moth,Marsh,
Lichen,Badger,Orchard`.split(/,\n?/);

/** The main page links to four articles, and each article to two more. Every fifth is one sentence and its links. */
function article(title: string, index: number) {
  const { sentence, paragraphs } = prose(title);
  const linked = (index === 0 ? [1, 2, 3, 4] : [index + 4, index + 1]).map(
    (other) => TITLES[other % TITLES.length],
  );
  const lead = `${sentence()} The ${linked.map((other) => `[[${other}]]`).join(' and the ')} lay beyond the valley.`;
  const sections =
    index % 5 === 4 ? [] : ['Habitat', 'Seasons', 'Neighbours', 'Folklore'].slice(0, 1 + (index % 4));
  const source = [lead, ...sections.flatMap((heading) => [`== ${heading} ==`, ...paragraphs(2)])].join(
    '\n\n',
  );
  const category = index === 0 ? '' : `\n\n[[Category:${index % 2 ? 'Wildlife' : 'Places'}]]`;
  return { title, source: source + category, text: source.replace(/\[\[|\]\]|== | ==/g, '') };
}

/** Starts a wiki of 15 articles, the main page among them, each with two revisions. */
export async function startMediawiki(
  t: Test,
  { articlePath = '/index.php/$1', language = 'en', skin = 'vector' } = {},
) {
  const [folder, port] = [tempDir(), await freePort()];
  const server = `http://127.0.0.1:${port}`;
  const settings = join(folder, 'LocalSettings.php');
  const php = phpIn(folder, { MW_CONFIG_FILE: settings });
  const maintain = (name: string, ...args: string[]) =>
    php.run([`${INSTALLED}/maintenance/${name}.php`, ...args]);
  await maintain(
    'install',
    ...['--dbtype=sqlite', `--dbpath=${folder}/data`, `--confpath=${folder}`, `--server=${server}`],
    ...['--scriptpath=', `--lang=${language}`, `--pass=${EDITOR.password}`, 'Fieldbook', EDITOR.user],
  );
  appendFileSync(
    settings,
    `$wgArticlePath = '${articlePath}';
    $wgDefaultSkin = '${skin}';
    $wgCacheDirectory = '${folder}/cache';
    $wgUploadDirectory = '${folder}/images';
    $wgUseInstantCommons = $wgPingback = $wgEnableEmail = false;
    $wgJobRunRate = 0;`,
  );

  /** Makes or replaces articles, given as wikitext. */
  async function write(pages: { title: string; source: string }[]) {
    const sources = tempDir();
    for (const { title, source } of pages) writeFileSync(join(sources, title), source);
    const files = pages.map(({ title }) => join(sources, title));
    await maintain('importTextFiles', '--overwrite', '--rc', `--user=${EDITOR.user}`, ...files);
  }
  mkdirSync(join(folder, 'cache'));
  const articles = TITLES.map(article);
  await write([
    { title: 'MediaWiki:Mainpage', source: TITLES[0]! },
    ...articles.map(({ title }) => ({ title, source: 'Unwritten.' })),
  ]);
  await write(articles);
  // Queued work, such as filling the categories, would otherwise change pages during a test.
  await maintain('runJobs');

  return {
    ...(await php.serve(t, port, INSTALLED, join(import.meta.dirname, 'mediawiki/router.php'))),
    articles: articles.map(({ title, text }) => ({
      title,
      text,
      url: server + articlePath.replace('$1', title.replaceAll(' ', '_')),
    })),
    write,
    /** Ends every session, as if its time were up. */
    endSessions: () => maintain('invalidateUserSessions', `--user=${EDITOR.user}`),
    /** Its pages, revisions, logs and watchlists. */
    contents() {
      using database = new DatabaseSync(join(folder, 'data/my_wiki.sqlite'), { readOnly: true });
      const queries = [
        'page_title, page_latest FROM page',
        '* FROM revision',
        '* FROM logging',
        '* FROM watchlist',
      ];
      return queries.map((query) => database.prepare(`SELECT ${query}`).all());
    },
    /** A private wiki shows visitors only that they must log in. */
    setPrivate: (isPrivate: boolean) =>
      appendFileSync(settings, `\n$wgGroupPermissions['*']['read'] = ${!isPrivate};`),
  };
}
