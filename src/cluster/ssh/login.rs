//! Opens an SSH session: dials, checks the host's key, and proves who the user is.

use std::io::Read;
use std::process::Child;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ssh2::{MethodType, Session};

use super::Host;
use super::host_key::KnownKeys;
use crate::error::{Error, Result};

pub const ANSWER_TIMEOUT_MS: u32 = 30_000;

pub struct Login {
    pub session: Session,
    relay: Option<Child>,
}

impl Login {
    /// A failure that trying again cannot mend, such as a wrong key, is one of input.
    pub fn open(host: &Host) -> Result<Self> {
        let unreachable = |cause: String| {
            Error::infrastructure(format!("cannot connect: {cause}"))
                .remedy("check that `ssh` reaches it without asking anything")
        };
        let known = KnownKeys::of(host)?;
        let mut session = Session::new().map_err(Error::infrastructure)?;
        if let Some(algorithms) = known.algorithms() {
            session.method_pref(MethodType::HostKey, &algorithms).map_err(Error::infrastructure)?;
        }
        let (stream, relay) = host.dial().map_err(|error| unreachable(error.to_string()))?;
        session.set_timeout(ANSWER_TIMEOUT_MS);
        session.set_tcp_stream(stream);
        let mut login = Self { session, relay };
        if let Err(error) = login.session.handshake() {
            return Err(unreachable(format!("{} {}", error.message(), login.end_relay().trim())));
        }
        known.verify(login.session.host_key().map(|(key, _)| key).unwrap_or_default())?;
        login.authenticate(host)?;
        Ok(login)
    }

    fn authenticate(&self, host: &Host) -> Result<()> {
        let user = host.setting("user");
        let files = host.paths("identityfile");
        let by_file = |file| self.session.userauth_pubkey_file(user, None, file, None).is_ok();
        if files.iter().any(|file| file.is_file() && by_file(file)) || self.by_agent(host).is_some()
        {
            return Ok(());
        }
        // A connection that broke meanwhile says nothing about the keys.
        self.session.auth_methods(user).map_err(Error::infrastructure)?;
        Err(Error::input(format!("it accepts none of the keys of {user}"))
            .remedy("add the key to ssh-agent, or name it as an IdentityFile without a passphrase"))
    }

    fn by_agent(&self, host: &Host) -> Option<()> {
        let mut agent = self.session.agent().ok()?;
        match host.setting("identityagent") {
            "none" => return None,
            "" | "SSH_AUTH_SOCK" | "$SSH_AUTH_SOCK" => {}
            socket => agent.set_identity_path(&host.path(socket)).ok()?,
        }
        agent.connect().and_then(|()| agent.list_identities()).ok()?;
        let public_half = |file: std::path::PathBuf| {
            let is_public = file.extension().is_some_and(|ending| ending == "pub");
            std::fs::read_to_string(if is_public { file } else { file.with_added_extension("pub") })
        };
        let named: String = host.paths("identityfile").into_iter().flat_map(public_half).collect();
        let any_key = host.setting("identitiesonly") != "yes";
        // libssh2's own call tries only the first.
        let accepted = agent.identities().ok()?.iter().any(|key| {
            (any_key || named.contains(&BASE64_STANDARD.encode(key.blob())))
                && agent.userauth(host.setting("user"), key).is_ok()
        });
        accepted.then_some(())
    }

    /// Returns what the relay complained of.
    fn end_relay(&mut self) -> String {
        let mut said = String::new();
        if let Some(mut relay) = self.relay.take() {
            let ended_itself = matches!(relay.try_wait(), Ok(Some(_)));
            let _ = relay.kill().and_then(|()| relay.wait());
            // A relay that was killed may have left a child that holds the pipe open.
            if let Some(mut complaints) = relay.stderr.take().filter(|_| ended_itself) {
                let _ = complaints.read_to_string(&mut said);
            }
        }
        said
    }
}

impl Drop for Login {
    fn drop(&mut self) {
        // Saying goodbye to a host that is gone would wait for the whole time-out.
        self.session.set_timeout(1000);
        self.end_relay();
    }
}
