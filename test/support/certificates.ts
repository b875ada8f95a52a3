import { isIP } from 'node:net';
import { generate } from 'selfsigned';

/** A key and a certificate in PEM for these names and addresses, signed by `issuer` or by itself. It can sign others. */
export async function certificate(names: string[], issuer?: { key: string; cert: string }) {
  const altNames = names.map((name) => (isIP(name) ? { type: 7, ip: name } : { type: 2, value: name }));
  const { private: key, cert } = await generate([{ name: 'commonName', value: names[0] }], {
    keyType: 'ec',
    algorithm: 'sha256',
    ca: issuer,
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { key, cert };
}
