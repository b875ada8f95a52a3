import t from 'tap';
import { EXAMPLES } from '../../support/example-site.ts';
import { sh } from '../../support/run.ts';
import { ADD_CUT_FILE, warcFolder } from '../../support/warc-folder.ts';

const { SPARK_ENV } = process.env;
const env = {
  JAVA_HOME: `${SPARK_ENV}/lib/jvm`,
  SPARK_LOCAL_IP: '127.0.0.1',
  SPARK_LOCAL_HOSTNAME: 'localhost',
};
const submit = (output: string) => `PATH="$PATH:${SPARK_ENV}/bin" PYSPARK_PYTHON=${SPARK_ENV}/bin/python \
  spark-submit --master 'local[2]' --conf spark.ui.enabled=false \
  --conf spark.driver.host=127.0.0.1 --conf spark.driver.bindAddress=127.0.0.1 \
  ${EXAMPLES}/words-spark.py 'my warcs' ${output} >&2`;

t.test('words-spark.py gives the counts of one words, or fails', async (t) => {
  const { cwd, expected } = await warcFolder(t);
  const result = await sh(`${submit('counts')} && words counts/part-*`, { cwd, env });
  if (!t.equal(result.status, 0)) t.comment(result.stderr);
  t.equal(result.stdout, expected);
  t.strictSame(
    (await sh('cat counts/part-*', { cwd })).records.map((record) => JSON.stringify(record)).sort(),
    result.lines.sort(),
    'Spark itself has added them up',
  );
  t.match(await sh(`${ADD_CUT_FILE}; ${submit('more')}`, { cwd, env }), {
    status: 1,
    stderr: /cut\.warc\.gz/,
  });
});
