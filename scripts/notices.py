"""Prints the licence notices of what the release program for a target holds.

    python3 scripts/notices.py TARGET

The texts come from the crates' sources and from Rust's toolchain, so it needs no network once
Cargo has the crates.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLES = ["specs/prices", "specs/speeds", "specs/emr"]
NOTICE = re.compile(r"(^|/)((un)?licen[cs]e|copying|copyright|notice)", re.IGNORECASE)
# Parts of crates that are not compiled in. Of zstd's two licences, the BSD one is taken.
UNUSED = re.compile(r"(^|/)(tests?|contrib|perl|zlib-ng)/|^zstd/COPYING$|\.rs$")
# The C libraries that are linked statically, by the crate that has their sources.
NATIVE = {
    "aws-lc-sys": "AWS-LC",
    "libssh2-sys": "libssh2",
    "libz-sys": "zlib",
    "openssl-src": "OpenSSL",
    "ring": "parts of BoringSSL",
    "zstd-sys": "Zstandard",
}
ZIG = """Zig links this program, and adds parts of its own runtime (MIT, Copyright (c) Zig
contributors) and of LLVM's libunwind (Apache-2.0 WITH LLVM-exception)."""


@dataclass(frozen=True, order=True)
class Crate:
    name: str
    version: str
    licence: str
    authors: str
    source: str
    directory: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


def output(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_crates(target: str) -> list[Crate]:
    cargo = ["--locked", "--features", "portable"]
    # `cargo metadata` alone would also count what only tests and build scripts use.
    edges = ["--edges", "normal,no-proc-macro", "--prefix", "none", "--color", "never"]
    tree = output("cargo", "tree", *cargo, "--target", target, *edges)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = output(
        "cargo", "metadata", *cargo, "--filter-platform", target, "--format-version=1"
    )
    return sorted(
        Crate(
            it["name"],
            it["version"],
            it["license"] or "see its text",
            ", ".join(it["authors"]),
            it["repository"] or it["homepage"] or "",
            Path(it["manifest_path"]).parent,
        )
        for it in json.loads(metadata)["packages"]
        # Only a build script uses openssl-src, but what it builds is linked.
        if it["source"] and ((it["name"], f"v{it['version']}") in linked or it["name"] in NATIVE)
    )


def own_texts(crate: Crate) -> dict[str, str]:
    paths = {it.relative_to(crate.directory).as_posix(): it for it in crate.directory.rglob("*")}
    return {
        name: path.read_text(encoding="utf-8", errors="replace")
        for name, path in sorted(paths.items())
        if NOTICE.search(name) and not UNUSED.search(name) and path.is_file()
    }


def standard_texts() -> dict[str, str]:
    directory = Path(output("rustc", "--print", "sysroot").strip(), "share/doc/rust/licenses")
    if not directory.is_dir():
        sys.exit(f"There is no {directory}. Use a toolchain from rustup.")
    return {path.stem: path.read_text(encoding="utf-8") for path in directory.glob("*.txt")}


def crate_texts(crate: Crate, standard: dict[str, str]) -> dict[str, str]:
    if texts := own_texts(crate):
        return texts
    # One of the alternatives is enough. An expression with AND is left for a person to read.
    names = [name for name in re.split(r" OR |/", crate.licence) if name in standard]
    if not names or " AND " in crate.licence:
        sys.exit(f"{crate} has no licence file, and no text is known for `{crate.licence}`.")
    holders = crate.authors or f"the authors of {crate.name}"
    return {
        f"it has no file, so this is the standard {name}": standard[name].replace(
            "<year> <copyright holders>", holders
        )
        for name in names
    }


def data_credits() -> str:
    credits = (ROOT / "scripts/data-credits.txt").read_text(encoding="utf-8")
    for table in output("git", "ls-files", *TABLES).splitlines():
        if table not in credits:
            sys.exit(f"scripts/data-credits.txt does not say where {table} comes from.")
    return credits


def section(title: str, body: str) -> str:
    rule = "=" * 100
    return f"{rule}\n{title}\n{rule}\n\n{body.rstrip()}\n"


def notices(target: str) -> str:
    crates, standard = linked_crates(target), standard_texts()
    native = [
        f"{NATIVE[it.name]}, whose licence is under {it}" for it in crates if it.name in NATIVE
    ]
    toolchain = ["Rust's standard library has its notices in THIRD-PARTY-NOTICES-RUST.html."]
    named = ["Apache-2.0", "CC-BY-SA-4.0", "MIT"]
    if target.endswith("-linux-gnu"):
        toolchain.append(ZIG)
        named.append("LLVM-exception")

    # Most crates have the same few texts, apart from their spacing.
    users: dict[str, tuple[str, list[str]]] = {}
    for crate in crates:
        for name, text in crate_texts(crate, standard).items():
            users.setdefault(" ".join(text.split()), (text, []))[1].append(f"{crate}: {name}")

    listed = (f"{it}  ({it.licence})  {it.source}".rstrip() for it in crates)
    return "\n".join(
        [
            f"bakeoff for {target} holds the work of others, under the licences below.\n",
            section("Data", data_credits()),
            section("C libraries", "\n".join(native)),
            section("The toolchain", "\n".join(toolchain)),
            section("Rust crates, and where their sources are", "\n".join(listed)),
            *(section("\n".join(names), text) for text, names in users.values()),
            *(section(f"{name}, for the data and the toolchain", standard[name]) for name in named),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", help="such as x86_64-unknown-linux-gnu")
    sys.stdout.buffer.write(notices(parser.parse_args().target).encode())
