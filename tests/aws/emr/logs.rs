//! `--verbose`, and the log that each run keeps.

use std::fs;
use std::sync::Arc;

use super::{World, files, spec};
use crate::front::{Request, Response, SECRET, Service, said};

const PASSWORDS: &str = "
jvm: {options: [-Djavax.net.ssl.keyStorePassword=hunter2]}
hadoop: {properties: {fs.s3a.secret.key: open-sesame, mapreduce.map.env: 'A=1,DB_TOKEN=swordfish'}}
";

/// Refuses one platform's cluster, and quotes every secret that it can know of.
struct Indiscreet;

impl Service for Indiscreet {
    fn serve(&self, request: &Request) -> Option<Response> {
        let is_refused = request.action() == "elasticmapreduce:RunJobFlow"
            && request.json().to_string().contains("refused-one");
        let token = request.header("x-amz-security-token");
        let key =
            "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaA\n-----END OPENSSH PRIVATE KEY-----";
        let message = format!("no good: {token} key-{SECRET} hunter2 open-sesame swordfish {key}");
        is_refused.then(|| request.refused(400, "ValidationException", &message))
    }
}

#[test]
fn each_run_keeps_its_own_log_without_secrets() {
    let Some(world) = World::recorded() else { return };
    world.front.add(Arc::new(Indiscreet));
    let scratch = files("");
    for name in ["sound-one.yaml", "refused-one.yaml"] {
        fs::write(scratch.path(name), spec("", "") + PASSWORDS).unwrap();
    }
    let run = "run sound-one.yaml refused-one.yaml --suite suite.yaml --out runs --yes";
    let quiet = said(&world.front.run(&scratch, run));
    assert!(!quiet.contains("DescribeStep"), "{quiet}");
    let log = |name| fs::read_to_string(scratch.path(&format!("runs/{name}/logs/bakeoff.log")));
    let first = log("refused-one").unwrap();
    let verbose =
        said(&world.front.run(&scratch, "resume runs --yes --verbose --spec refused-one.yaml"));
    assert!(verbose.contains("refused-one: uploading"), "{verbose}");

    let [sound, refused] = ["sound-one", "refused-one"].map(|name| log(name).unwrap());
    assert!(refused.starts_with(&first) && refused.len() > first.len());
    for phrase in ["runs the suite", "RunJobFlow took", "waiting up to", "finished and released"] {
        assert!(sound.contains(phrase), "no `{phrase}` in: {sound}");
    }
    assert!(refused.contains("ValidationException: no good: REDACTED"), "{refused}");
    assert!(!sound.contains("refused-one") && !refused.contains("sound-one"));
    // The closing error is the user's own to see. The lines before it are those of the log.
    let (logged, _) = verbose.split_once("\nerror: ").unwrap();
    for text in [&sound, &refused, logged] {
        for secret in [SECRET, "hunter2", "sesame", "swordfish", "b3BlbnNzaA", "Signature="] {
            assert!(!text.contains(secret), "`{secret}` is in: {text}");
        }
    }
    world.require_clean();
}
