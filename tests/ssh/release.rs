//! Tarballs of Hadoop, made from Maven's jars and laid out as Apache's are.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::hosts::shell;

const POM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ssh/release.xml");
const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";

/// Where the descriptors of `hadoop-assemblies` put a jar below `share/hadoop`, by the first
/// prefix that fits. They spread other projects' libraries over the four `lib` directories.
const PLACES: [(&str, &str); 9] = [
    ("hadoop-yarn-server-timelineservice", "yarn/timelineservice"),
    ("hadoop-yarn-", "yarn"),
    ("hadoop-mapreduce-", "mapreduce"),
    ("hadoop-hdfs", "hdfs"),
    ("hadoop-common", "common"),
    ("hadoop-registry", "common"),
    ("guice", "yarn/lib"),
    ("leveldbjni", "hdfs/lib"),
    ("", "common/lib"),
];

pub fn cache() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// The keys of a spec's `hadoop` that name this release. The first call needs Maven's repository.
pub fn tarball_keys(version: &str) -> String {
    let tarball = cache().join(format!("hadoop-{version}.tar.gz"));
    if !tarball.exists() {
        pack(version, &tarball);
    }
    let sum = shell(&format!("sha512sum '{}' | cut -c-128", tarball.display()));
    format!("hadoop:\n  tarball: {tarball:?}\n  sha512: {}", sum.trim())
}

fn pack(version: &str, tarball: &Path) {
    let work = tempfile::tempdir_in(cache()).unwrap();
    let (here, name) = (work.path().display(), format!("hadoop-{version}"));
    shell(&format!(
        "mvn --batch-mode --quiet --file '{POM}' -Drelease={version} {COPY} \
         -DincludeScope=runtime -DoutputDirectory='{here}/jars' >&2"
    ));
    for jar in fs::read_dir(work.path().join("jars")).unwrap().map(Result::unwrap) {
        let file = jar.file_name().into_string().unwrap();
        let (_, place) = PLACES.iter().find(|(prefix, _)| file.starts_with(prefix)).unwrap();
        let directory = work.path().join(&name).join("share/hadoop").join(place);
        fs::create_dir_all(&directory).unwrap();
        symlink(jar.path(), directory.join(file)).unwrap();
    }
    shell(&format!("cd '{here}'; tar -ch {name} | gzip -1 >packed"));
    fs::rename(work.path().join("packed"), tarball).unwrap();
}

/// A JDK from conda-forge.
pub fn jdk(release: u32) -> PathBuf {
    let home = cache().join(format!("jdk{release}"));
    if !home.exists() {
        shell(&format!(
            "micromamba create --yes --quiet --channel conda-forge --prefix '{}' openjdk={release}",
            home.display()
        ));
    }
    home
}
