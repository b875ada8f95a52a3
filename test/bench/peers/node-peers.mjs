/** The peers from npm, loaded from the folder that this runs in. Usage: node-peers.mjs NAME [URL OUT] */
import { openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';
import { URL } from 'node:url';

const load = createRequire(`${process.cwd()}/`);
const [name, start, out] = process.argv.slice(2);

const peers = {
  /** At its best: the same browser, no pictures, no fingerprints or sessions, and a selector to wait for. */
  async 'crawlee-browser'() {
    const { PlaywrightCrawler, Configuration, log } = load('@crawlee/playwright');
    log.setLevel(log.LEVELS.OFF);
    const file = openSync(out, 'w');
    const tabs = Number(process.env.TABS);
    const args = [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--no-proxy-server',
      '--blink-settings=imagesEnabled=false',
    ];
    const crawler = new PlaywrightCrawler(
      {
        minConcurrency: tabs,
        maxConcurrency: tabs,
        maxRequestRetries: 0,
        useSessionPool: false,
        persistCookiesPerSession: false,
        respectRobotsTxtFile: true,
        launchContext: { launchOptions: { executablePath: process.env.BROWSER, args } },
        browserPoolOptions: { useFingerprints: false },
        preNavigationHooks: [(_, options) => void (options.waitUntil = 'commit')],
        async requestHandler({ page, request, enqueueLinks }) {
          await page.waitForSelector(process.env.WAIT, { state: 'attached' });
          await enqueueLinks();
          writeSync(file, `${JSON.stringify({ url: request.url, text: await page.innerText('body') })}\n`);
        },
      },
      new Configuration({ persistStorage: false }),
    );
    await crawler.run([start]);
  },

  async crawlee() {
    const { CheerioCrawler, Configuration, log } = load('@crawlee/cheerio');
    log.setLevel(log.LEVELS.OFF);
    const file = openSync(out, 'w');
    const origin = new URL('/', start).href;
    const seen = new Set([start]);
    const crawler = new CheerioCrawler(
      {
        minConcurrency: 16,
        maxConcurrency: 16,
        maxRequestRetries: 0,
        useSessionPool: false,
        persistCookiesPerSession: false,
        respectRobotsTxtFile: true,
        async requestHandler({ $, request, response }) {
          if (response.statusCode >= 400) return;
          const hrefs = new Set(
            $('a[href]')
              .toArray()
              .map((anchor) => anchor.attribs.href.split('#')[0]),
          );
          const urls = [...hrefs]
            .filter((href) => href.endsWith('.html'))
            .map((href) => URL.parse(href, request.url)?.href);
          await crawler.requestQueue.addRequests(
            urls
              .filter((url) => url?.startsWith(origin) && !seen.has(url) && seen.add(url))
              .map((url) => ({ url })),
          );
          $('script, style').remove();
          writeSync(
            file,
            `${JSON.stringify({ url: request.url, title: $('title').text(), text: $('body').text() })}\n`,
          );
        },
      },
      new Configuration({ persistStorage: false }),
    );
    await crawler.run([start]);
  },

  async spider() {
    const { Website } = load('@spider-rs/spider-rs');
    const site = new Website(start).withRespectRobotsTxt(true).withDelay(0).build();
    await site.crawl();
    writeFileSync(
      out,
      site
        .getLinks()
        .map((url) => `${url}\n`)
        .join(''),
    );
  },

  readability() {
    const { Readability } = load('@mozilla/readability');
    const { parseHTML } = load('linkedom');
    for (const line of readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
      const { url, body } = JSON.parse(line);
      const article = new Readability(parseHTML(body).document).parse();
      process.stdout.write(`${JSON.stringify({ url, title: article?.title, text: article?.textContent })}\n`);
    }
  },
};

await peers[name]();
