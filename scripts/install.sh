# shellcheck shell=bash
# Installs what is missing, saying so first. The other scripts source this.

say() { printf '%s\n' "$*" >&2; }

has() { command -v "$1" >/dev/null; }

# install_package DEBIAN_NAME HOMEBREW_NAME
install_package() {
  if has apt-get; then
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    say "Installing $1 with apt-get."
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >&2
  elif has brew; then
    say "Installing $2 with Homebrew."
    brew install "$2" >&2
  else
    say "Please install $1, and run this again."
    exit 1
  fi
}

# need COMMAND DEBIAN_NAME HOMEBREW_NAME
need() { has "$1" || install_package "$2" "$3"; }

need_build_tools() {
  need cc build-essential gcc
  need pkg-config pkg-config pkgconf
  pkg-config --exists openssl || install_package libssl-dev openssl@3
  pkg-config --exists zlib || install_package zlib1g-dev zlib
  need javac default-jdk-headless openjdk@17
  need mvn maven maven
  PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
  if ! has cargo; then
    need curl curl curl
    say "Installing Rust with rustup, into your home directory."
    curl --proto '=https' --tlsv1.2 -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
  fi
}

need_python() {
  need python3 python3 python
  python3 -c 'import ensurepip' 2>/dev/null || install_package python3-venv python
}

need_test_tools() {
  need shellcheck shellcheck shellcheck
  need ssh openssh-client openssh
  # Only root can make the hosts that these serve; the tests skip for anyone else.
  if ((EUID == 0)); then
    need ip iproute2 iproute2mac
    [[ -x /usr/sbin/sshd ]] || install_package openssh-server openssh
  fi
  if ! cargo clippy --version >/dev/null 2>&1 || ! cargo fmt --version >/dev/null 2>&1; then
    say "Installing clippy and rustfmt with rustup."
    rustup component add clippy rustfmt >&2
  fi
  local tools="${XDG_CACHE_HOME:-$HOME/.cache}/bakeoff/test-tools"
  PATH="$tools/bin:$PATH"
  local packages=(awscli databricks-sdk 'moto[awslambda,events,s3]~=5.2' check-jsonschema flask flask-cors mypy pytest ruff scipy-stubs types-PyYAML 'types-boto3[ec2,emr]')
  if [[ $(cat "$tools/packages" 2>/dev/null) != "${packages[*]}" ]]; then
    need_python
    say "Installing the AWS emulator moto, the clouds' clients and Python's linters into $tools."
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet "${packages[@]}" >&2
    echo "${packages[*]}" >"$tools/packages"
  fi
}

need_opentofu() {
  local tools="${XDG_CACHE_HOME:-$HOME/.cache}/bakeoff/test-tools"
  PATH="$PATH:$tools/opentofu/bin"
  if ! has tofu && has micromamba; then
    say "Installing OpenTofu and its providers (1.4 GB) into $tools."
    micromamba create --yes --quiet --prefix "$tools/opentofu" --channel conda-forge \
      opentofu terraform-provider-aws terraform-provider-archive >&2
  elif ! has tofu; then
    say "The test of terraform/ is skipped until OpenTofu or micromamba is installed."
  fi
}

# The long tests get their JDKs with it. Debian 12 and Ubuntu 24.04 have no package of it.
need_micromamba() {
  if has micromamba; then
    return
  elif has apt-get && ! apt-cache show micromamba >/dev/null 2>&1; then
    say "Please install micromamba (https://mamba.readthedocs.io), and run this again."
    exit 1
  fi
  install_package micromamba micromamba
}

need_browser_tools() {
  need node nodejs node
  need npm npm node
  [[ -n ${CHROMIUM:-} || -d "/Applications/Google Chrome.app" ]] ||
    has chromium || has chromium-browser || has google-chrome ||
    install_package chromium google-chrome
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    say "Installing ESLint, TypeScript and Playwright into node_modules."
    npm ci --silent >&2
  fi
}

# Zig's linker can build for an older glibc than this machine's.
need_zig() {
  local tools="${XDG_CACHE_HOME:-$HOME/.cache}/bakeoff/release-tools"
  PATH="$tools/bin:$PATH"
  if [[ ! -x $tools/bin/cargo-zigbuild ]]; then
    need_python
    say "Installing Zig and cargo-zigbuild into $tools."
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet 'cargo-zigbuild~=0.24.1' 'ziglang~=0.17.1' >&2
  fi
}
