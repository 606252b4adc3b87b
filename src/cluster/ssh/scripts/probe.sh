# shellcheck shell=bash
# Reports what a bare host has, a word and its value on each line. It creates nothing.

for tool in tar setsid ${TOOLS:-}; do
  command -v "$tool" >/dev/null || fail "$tool is missing"
done
[[ -d $PARENT && -w $PARENT ]] || fail "$PARENT is no directory that $(id -un) can write in"
read -r _ _ address _ <<<"$SSH_CONNECTION"
echo "address $address"
echo "directory $PARENT"
echo "vcpus $(nproc)"
while read -r name size _; do
  [[ $name != MemTotal: ]] || echo "memory_kib $size"
done </proc/meminfo
echo "free_kib $(df -Pk -- "$PARENT" | { read -r _ && read -r _ _ _ free _ && echo "$free"; })"

# shellcheck disable=SC2016 # The login shell expands it.
as_logged_in bash -c 'home=${1:-${JAVA_HOME:-}}; "${home:+$home/bin/}java" "${@:2}"' \
  bash "$JDK" -XshowSettings:properties -version 2>&1 |
  sed -nE 's/^ *(java\.home|java\.specification\.version) = /\1 /p' || true

# The kernel lists listening sockets in hexadecimal, with state 0A.
cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | while read -r _ socket _ state _; do
  [[ $state != 0A ]] || echo "listening $((16#${socket##*:}))"
done || true
