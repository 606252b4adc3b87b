# shellcheck shell=bash
# Starts serving the request in ERRAND unless that has been done, and waits a little for its end.

cd "$OURS" || exit
if [[ ! -e $ERRAND/log ]]; then
  mkdir -p "$ERRAND"
  cat >"$ERRAND/request.xml"
  # shellcheck disable=SC2016 # The inner shell expands it.
  detach "BAKEOFF_LEASE=$LEASE" "$ERRAND/log" bash -c 'bash serve "$1"; touch "$1/ended"' bash "$ERRAND"
else
  cat >/dev/null
fi
for ((round = 0; round < 20; round++)); do
  [[ ! -e $ERRAND/ended ]] || exec echo ended
  sleep 0.1
done
grep -qsxzF "BAKEOFF_LEASE=$LEASE" /proc/[0-9]*/environ || [[ -e $ERRAND/ended ]] ||
  fail "its client is gone; was the host restarted? $(head -n 6 "$ERRAND/log")"
grep -s ^progress "$ERRAND/replies" | tail -n 1 || true
