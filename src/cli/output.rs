//! Results go to standard output, as text or JSON; everything else goes to standard error.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::error::{Error, Fault, Result};
use crate::report::text::printable;
use crate::warning::Warning;

pub struct Output {
    json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    /// Prints a command's one result. A reader that has gone away is no failure.
    pub fn result(&self, document: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let mut stdout = BufWriter::new(io::stdout().lock());
        let written = if self.json {
            serde_json::to_writer_pretty(&mut stdout, document).map_err(io::Error::from)
        } else {
            stdout.write_all(printable(text().trim_end()).as_bytes())
        };
        match written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::infrastructure(format!("cannot write the result: {error}")))
            }
            _ => Ok(()),
        }
    }

    pub fn note(&self, message: &str) {
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{}", printable(message));
    }

    pub fn warn(&self, warnings: &[Warning]) {
        for warning in warnings {
            self.note(&format!("warning: {warning}"));
        }
    }

    /// Reports an error, and returns its exit code.
    pub fn fail(&self, error: &Error) -> u8 {
        self.note(&format!("error: {error}"));
        self.error_document(error)
    }

    /// Prints the help, the version or a mistake in the arguments, and returns the exit code.
    pub fn usage(&self, usage: &clap::Error) -> u8 {
        let _ = usage.print();
        if !usage.use_stderr() {
            return 0;
        }
        let text = usage.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        self.error_document(&Error::input(cause).remedy("see --help"))
    }

    fn error_document(&self, error: &Error) -> u8 {
        if self.json {
            let Error { place, cause, remedy, .. } = error;
            let document =
                serde_json::json!({"error": {"place": place, "cause": cause, "remedy": remedy}});
            let _ = self.result(&document, String::new);
        }
        match error.fault {
            Fault::Infrastructure => 1,
            Fault::Input => 2,
        }
    }
}
