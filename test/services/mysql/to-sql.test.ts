/** MySQL itself, set to require a primary key. */
import t from 'tap';
import { startMariadb } from '../../support/databases.ts';
import { testToSql } from '../../support/to-sql-suite.ts';

const server = await startMariadb(t, { mysqld: `${process.env.MYSQL_ENV}/bin/mysqld` });
await t.rejects(server.query('CREATE TABLE bare (n int)'), { code: 'ER_TABLE_WITHOUT_PK' });
testToSql(t, server);
