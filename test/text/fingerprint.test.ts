import { createHash } from 'node:crypto';
import t from 'tap';
import { fingerprint, fingerprintText, viewOf } from '../../lib/text/fingerprint.ts';

// The expected values are those of the reference implementation, through Python's mmh3.
t.test('fingerprints are MurmurHash3', async (t) => {
  const out = new Int32Array(3);
  const hexOf = (text) => (fingerprintText(text, out, 0), Buffer.from(out.buffer).toString('hex'));
  t.equal(hexOf('https://example.org/'), '39fa560242e8c0f48e79859e');
  t.equal(hexOf('é'.repeat(9000)), 'c7bcdf3a8bd17816ec44ed2e');
  const view = viewOf(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  const all = new Int32Array(3 * 50);
  for (let length = 0; length < 50; length++) fingerprint(view, 200, 200 + length, all, 3 * length);
  t.equal(createHash('sha1').update(all).digest('hex'), '1f5bc76b164ce8c6d10c81a46221b9fa3a72a555');
});
