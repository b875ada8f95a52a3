"""Usage: spark-submit words-spark.py FOLDER OUTPUT_FOLDER

Counts the words of the main texts in a folder of WARC files. Every executor needs node, the commands and the
folder at the same paths as the driver. `words OUTPUT_FOLDER/part-*` gives one sorted list.
"""
import json
import os
import shlex
import sys
from pathlib import Path

from pyspark import SparkContext

# Only file names and counts pass through Spark: the commands read the archives themselves.
COUNT = "xargs -r -d '\\n' extract --fields text | words"

folder, output = sys.argv[1:]
paths = sorted(str(path) for path in Path(folder).resolve().rglob("*") if path.name.endswith((".warc", ".warc.gz")))
if not paths:
    sys.exit(f"no WARC files in {folder}")

with SparkContext(appName="words") as spark:
    (
        spark.parallelize(paths, len(paths))
        # Without checkCode and pipefail, Spark would take a failed command's output for all that there is.
        .pipe(f"bash -o pipefail -c {shlex.quote(COUNT)}", env={"PATH": os.environ["PATH"]}, checkCode=True)
        .map(json.loads)
        .map(lambda record: (record["word"], (record["count"], record["documents"])))
        .reduceByKey(lambda a, b: (a[0] + b[0], a[1] + b[1]), spark.defaultParallelism)
        .map(lambda pair: json.dumps({"word": pair[0], "count": pair[1][0], "documents": pair[1][1]}, ensure_ascii=False))
        .saveAsTextFile(output)
    )
