/**
 * Bundles only undici's HTTP/1.1 client. Its index loads fetch, WebSocket, HTTP/2 and mocks, which adds about half to
 * the time that fetching one page takes. These paths are not public, so a test checks them.
 */
import type { Plugin } from 'esbuild';

export const CLIENT_FILE = 'undici/lib/dispatcher/client.js';
/** The client names these, but we never offer HTTP/2, send a FormData or choose the Milo parser. */
export const UNUSED_FILES =
  /undici.lib.(?:dispatcher.client-h2|web.fetch.(?:body|formdata)|web.webidl.index|milo.[\w-]+)\.js$/;

export const undiciClientOnly: Plugin = {
  name: 'undici client only',
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules.undici.index\.js$/ }, () => ({
      contents: `exports.Client = require('${CLIENT_FILE}');`,
    }));
    bundler.onLoad({ filter: UNUSED_FILES }, () => ({ contents: '' }));
  },
};
