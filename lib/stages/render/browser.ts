/** Finds the user's browser, and starts it with no way to the network. */
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { CDPSession } from 'puppeteer-core';
import { InputError, messageOf, quote } from '../../base/errors.ts';

/** The headless shells come first, being much the faster. */
const NAMES = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

const MAX_HEAP_MEGABYTES = 512;

/** Whatever is not answered through the door finds no address, not even one written in digits. */
const NO_NETWORK = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--disable-quic',
  // WebRTC sends UDP without asking the resolver. The shell and the full browser each have their own switch.
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter,HttpsUpgrades,BackForwardCache,RenderDocument,SpareRendererForSitePerProcess',
  '--disable-component-update',
  '--block-new-web-contents',
];
const LEAN = [
  '--disable-gpu',
  '--disable-software-rasterizer',
  '--blink-settings=imagesEnabled=false',
  `--js-flags=--max-old-space-size=${MAX_HEAP_MEGABYTES}`,
];

export function findBrowser(given?: string): string {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const found = (given === undefined ? NAMES : [given])
    .flatMap((name) => (name.includes('/') ? name : folders.map((folder) => join(folder, name))))
    .find(isProgram);
  if (found) return found;
  throw new InputError(
    given === undefined
      ? 'no browser found: install Chromium or Chrome, as with "apt install chromium-headless-shell", or name one with --browser'
      : `--browser: no such program: ${quote(given, 200)}`,
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export interface Browser {
  /** Speaks to the browser itself, not to one of its tabs. */
  session: CDPSession;
  isAlive(): boolean;
  /** Whether an error is the browser's refusal of a command, as when a page has closed itself. */
  isOwnError(error: unknown): boolean;
  close(): Promise<void>;
}

export const isRoot = (): boolean => process.getuid?.() === 0;

export async function startBrowser(path: string, onEnd: () => void): Promise<Browser> {
  const { launch, ProtocolError } = await import('puppeteer-core');
  const browser = await launch({
    executablePath: path,
    headless: /headless.shell/.test(path) ? 'shell' : true,
    args: [...NO_NETWORK, ...LEAN, ...(isRoot() ? ['--no-sandbox'] : []), '--no-startup-window'],
    ignoreDefaultArgs: ['--disable-popup-blocking', 'about:blank'],
    // The browser exits when this pipe closes, however we end. A port would also be open to other users.
    pipe: true,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    // Tabs are driven by the protocol alone, since Puppeteer's pages would report every request and frame.
    targetFilter: (target) => `${target.type()}` === 'browser',
    waitForInitialPage: false,
    // A tab has its own deadline, which does not run while it waits for its turn.
    protocolTimeout: 0,
  }).catch((error: unknown) => {
    const [reason] = messageOf(error).split('\n');
    throw new InputError(
      `cannot start the browser ${quote(path, 200)}: ${reason}; name another with --browser`,
    );
  });
  // Puppeteer stops listening to the pipes when it closes, and a browser that has not read all then resets them.
  for (const pipe of browser.process()?.stdio ?? []) pipe?.on('error', () => {});
  browser.once('disconnected', onEnd);
  return {
    session: await browser.target().createCDPSession(),
    isAlive: () => browser.connected,
    isOwnError: (error) => error instanceof ProtocolError,
    close: () => browser.close(),
  };
}
