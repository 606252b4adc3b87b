# shellcheck shell=bash
# Unpacks the archive on standard input, then the Hadoop release if one is named.

cd "$OURS" || exit
tar -x --no-same-owner -f -
if [[ ${SHA512:-} && ! -d hadoop ]]; then
  if [[ $URL ]]; then
    curl --fail --silent --show-error --location --retry 3 --speed-limit 1000 --speed-time 60 \
      --output release.tar.gz --url "$URL"
  fi
  read -r sum _ < <(sha512sum release.tar.gz)
  [[ $sum == "$SHA512" ]] || fail "the tarball's SHA-512 is $sum, not that of hadoop.sha512"
  mkdir -p unpacking
  tar -xz --no-same-owner --strip-components=1 --exclude='*/share/doc' -f release.tar.gz -C unpacking
  [[ -d unpacking/share/hadoop/common ]] || fail "the tarball is no binary release of Hadoop"
  mv unpacking hadoop
fi
rm -f release.tar.gz
