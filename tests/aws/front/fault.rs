//! What can go wrong at one request.

use std::io::Read;
use std::net::TcpStream;
use std::process::Command;

use super::{Request, Response};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The request takes effect, and bakeoff is killed before it hears so.
    Kill,
    /// The request takes effect, and the answer is a 500.
    ErrorAfter,
    /// The answer is a 500, and the request has no effect.
    ErrorBefore,
    Throttling,
    /// The request takes effect, and no answer comes.
    TimeOut,
    CtrlC,
    /// This request and all later ones are refused, until bakeoff ends.
    ExpiredCredentials,
    /// From here on bakeoff can write to no file. Its limit on their size stands for the disk.
    FullDisk,
}

fn run(command: &str) {
    assert!(Command::new("sh").args(["-c", command]).status().unwrap().success(), "{command}");
}

impl Fault {
    pub const ALL: [Self; 8] = [
        Self::Kill,
        Self::ErrorAfter,
        Self::ErrorBefore,
        Self::Throttling,
        Self::TimeOut,
        Self::CtrlC,
        Self::ExpiredCredentials,
        Self::FullDisk,
    ];

    /// Whether a run must finish in spite of it.
    pub fn passes(self) -> bool {
        matches!(self, Self::ErrorAfter | Self::ErrorBefore | Self::Throttling | Self::TimeOut)
    }

    pub(super) fn strike(
        self,
        request: &Request,
        mut connection: &TcpStream,
        bakeoff: u32,
        serve: impl FnOnce() -> Response,
    ) -> Response {
        let internal = request.refused(500, "InternalFailure", "injected");
        let of_service = |emr, s3, other| match request.service() {
            "elasticmapreduce" => emr,
            "s3" => s3,
            _ => other,
        };
        match self {
            Self::Kill | Self::ErrorAfter | Self::TimeOut => {
                serve();
                if self == Self::Kill {
                    run(&format!("kill -KILL {bakeoff}"));
                }
                if self != Self::ErrorAfter {
                    // Returns when bakeoff hangs up.
                    let _ = connection.read(&mut [0]);
                }
                internal
            }
            Self::ErrorBefore => internal,
            Self::Throttling => {
                let (status, code) = of_service(
                    (400, "ThrottlingException"),
                    (503, "SlowDown"),
                    (503, "RequestLimitExceeded"),
                );
                request.refused(status, code, "Rate exceeded")
            }
            Self::ExpiredCredentials => {
                let (status, code) = of_service(
                    (400, "ExpiredTokenException"),
                    (400, "ExpiredToken"),
                    (400, "RequestExpired"),
                );
                request.refused(status, code, "The security token in the request is expired")
            }
            Self::CtrlC => {
                run(&format!("kill -INT {bakeoff}"));
                serve()
            }
            Self::FullDisk => {
                run(&format!("prlimit --pid {bakeoff} --fsize=0"));
                serve()
            }
        }
    }
}
