# shellcheck shell=bash
# Reports what a bare host has, a word and its value on each line. It creates nothing.

# shellcheck disable=SC2086 # It is a list.
require_tools nproc df ${TOOLS:-}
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
said=$(as_logged_in bash -c 'home=${1:-${JAVA_HOME:-}}; "${home:+$home/bin/}java" "${@:2}"' \
  bash "$JDK" -XshowSettings:properties -version 2>&1) || echo "java_failure ${said##*$'\n'}"
sed -n -e 's/^ *java\.home = /java.home /p' \
  -e 's/^ *java\.specification\.version = /java.specification.version /p' <<<"$said"

# The kernel lists listening sockets in hexadecimal, with state 0A.
cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | while read -r _ socket _ state _; do
  [[ $state != 0A ]] || echo "listening $((16#${socket##*:}))"
done || true
