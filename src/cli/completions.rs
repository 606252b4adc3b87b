use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Ending, Output};
use crate::error::Result;

/// Print the script that completes bakeoff's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff completions bash > ~/.local/share/bash-completion/completions/bakeoff
  bakeoff completions zsh > ~/.zfunc/_bakeoff
  bakeoff completions fish > ~/.config/fish/completions/bakeoff.fish")]
pub struct Args {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        // The generator panics if a write fails, so it never gets standard output itself.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "bakeoff", &mut script);
        let script = String::from_utf8_lossy(&script).into_owned();
        let document = serde_json::json!({"shell": self.shell.to_string(), "script": script});
        output.result(&document, || script)?;
        Ok(Ending::Done)
    }
}
