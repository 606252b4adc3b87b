#!/usr/bin/env bash
# Runs the Hadoop beside it: `hadoop CLASS ...`, and `jar`, `fs` and `version` as Hadoop's own does.
set -euo pipefail
ours=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=/dev/null
source "$ours/conf/environment"
export JAVA_HOME HADOOP_COMMON_HOME=$ours/hadoop HADOOP_HOME=$ours/hadoop HADOOP_CONF_DIR=$ours/conf
case $1 in
  jar) class=org.apache.hadoop.util.RunJar ;;
  fs) class=org.apache.hadoop.fs.FsShell ;;
  version) class=org.apache.hadoop.util.VersionInfo ;;
  *) class=$1 ;;
esac
mkdir -p "$ours/tmp"
exec "$JAVA_HOME/bin/java" "${JAVA_OPTIONS[@]}" -XX:-UsePerfData -Djava.io.tmpdir="$ours/tmp" \
  -Djava.library.path="$HADOOP_HOME/lib/native" -Dlog4j.configuration=bakeoff/log4j.properties \
  -cp "$ours/conf:$ours/bakeoff.jar:$CLASS_PATH" "$class" "${@:2}"
