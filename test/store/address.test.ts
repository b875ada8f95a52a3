import t from 'tap';
import { parseAddress } from '../../lib/store/address.ts';
import { sh } from '../support/run.ts';

t.test('an option that would be ignored is refused before anything is opened', async (t) => {
  for (const DB of [
    'mysql://me@127.0.0.1:1/a?useSSL=true',
    'mysql://me@127.0.0.1:1/a?password=s3cret',
    'mysql://me@127.0.0.1:1/a?ssl-mode=s3cret',
    'mysql://me@127.0.0.1:1/a?ssl-mode=REQUIRED&sslmode=disable',
    'mysql://me@127.0.0.1:1/a?ssl=false&sslmode=require',
    'mysql://me@127.0.0.1:1/a?ssl={}&sslmode=verify-full',
    'mysql://me@127.0.0.1:1/a?charset=latin1',
    'postgres://me@127.0.0.1:1/a?channel_binding=require',
    'postgres://me@127.0.0.1:1/a?sslcrl=revoked.pem',
    'postgres://me@127.0.0.1:1/a?sslmode=disable&sslrootcert=ca.pem',
    'postgres://me@127.0.0.1:1/a?connect_timeout=soon',
    'sqlite:a.db?mode=ro',
  ]) {
    const { status, stdout, stderr } = await sh('to-sql "$DB"; status=$?; ls; exit $status', {
      env: { DB },
      input: '{"a":1}\n',
    });
    t.same([status, stdout], [2, ''], DB);
    t.match(stderr, /the database URL|takes no options/);
    t.notMatch(stderr, 's3cret');
  }
});

t.test('options get one spelling, which a child process reads the same way', async (t) => {
  for (const [given, wanted] of [
    [
      'mysql://h/a?ssl-mode=VERIFY_CA&ssl_ca=a+b.pem&charset=utf8mb4',
      '?sslmode=verify-ca&sslrootcert=a+b.pem',
    ],
    ['mysql://h/a?socket=/run/s', '?socketPath=%2Frun%2Fs'],
    ['postgres://h/a?sslmode=require&sslrootcert=system', '?sslmode=verify-full'],
    ['postgres://h/a?ssl=false&options=-c%20jit%3Doff', '?options=-c+jit%3Doff&sslmode=disable'],
  ]) {
    const { url } = parseAddress(given, {});
    t.same([new URL(url).search, parseAddress(url, {}).url], [wanted, url]);
  }
  t.equal(parseAddress('postgres://h/a?connect_timeout=3', {}).connectTimeoutMs, 3000);
});
