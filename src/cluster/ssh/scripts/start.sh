# shellcheck shell=bash
# Starts those of the SERVERS that have not been started, and waits until the PORTS listen.

cd "$OURS" || exit
mkdir -p logs conf/webapps/{hdfs,datanode,static}
for server in $SERVERS; do
  log=logs/${server##*.}.log
  [[ ! -e $log ]] || continue
  if [[ $server == *.NameNode ]]; then
    # The only storage that the configuration names is inside this directory.
    BAKEOFF_LEASE=$LEASE bash client "$server" -format -force >logs/format 2>&1 </dev/null ||
      fail "$(last_words logs/format)"
  fi
  # shellcheck disable=SC2016 # The inner shell expands it.
  detach "BAKEOFF_LEASE=$LEASE" "$log" \
    bash -c 'bash client "$1"; echo "${1##*.}" >>logs/ended' bash "$server"
done

for port in $PORTS; do
  until grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$port") [0-9A-F:]+ 0A" /proc/net/tcp{,6}; do
    [[ ! -s logs/ended ]] || fail "$(last_words "logs/$(head -n 1 logs/ended).log")"
    ((SECONDS < 240)) || fail "nothing listens on port $port after $SECONDS s: $(last_words logs/*.log)"
    sleep 0.2
  done
done
