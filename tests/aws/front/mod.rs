//! The endpoint that bakeoff is given: it records requests, injects faults, and passes each to a
//! stand-in for its service or else to moto.

mod fault;
mod http;

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

pub use fault::Fault;
pub use http::{Request, Response};
use serde_json::Value;

use crate::moto::Moto;
use crate::scratch::Scratch;

/// Both the secret key and the session token have this in them.
pub const SECRET: &str = "c0ffee-hush";

/// Does what moto leaves undone.
pub trait Service: Send + Sync {
    /// `None` leaves the request to moto.
    fn serve(&self, request: &Request) -> Option<Response>;
}

/// moto itself, past the front.
#[derive(Clone)]
pub struct Upstream(String);

impl Upstream {
    pub fn send(&self, request: &Request) -> Response {
        request.send_to(&self.0)
    }

    pub fn expect(&self, request: &Request) -> Response {
        let response = self.send(request);
        assert_eq!(response.status, 200, "{}: {}", request.action(), response.text());
        response
    }
}

#[derive(Default)]
struct State {
    services: Vec<Arc<dyn Service>>,
    requests: Vec<Request>,
    /// A fault, and how many requests that create or delete pass before it.
    armed: Option<(Fault, usize)>,
    expired: bool,
    bakeoff: u32,
}

pub struct Front {
    pub moto: Moto,
    pub upstream: Upstream,
    pub endpoint: String,
    /// What bakeoff's pauses are multiplied by.
    pub pace: f64,
    state: Arc<Mutex<State>>,
}

/// Whether an action creates or deletes something.
pub fn is_change(action: &str) -> bool {
    let name = action.split_once(':').unwrap().1;
    !["Describe", "List", "Get"].iter().any(|verb| name.starts_with(verb))
}

impl Front {
    /// Says that the test is skipped, and returns `None`, without moto.
    pub fn start(pace: f64) -> Option<Self> {
        let moto = Moto::start()?;
        let upstream = Upstream(moto.endpoint.trim_start_matches("http://").to_owned());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let (shared, behind) = (Arc::downgrade(&state), upstream.clone());
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let Some(state) = shared.upgrade() else { break };
                let upstream = behind.clone();
                thread::spawn(move || answer(&connection, &state, &upstream));
            }
        });
        Some(Self { moto, upstream, endpoint, pace, state })
    }

    /// The service that was added last is asked first.
    pub fn add(&self, service: Arc<dyn Service>) {
        self.state.lock().unwrap().services.insert(0, service);
    }

    /// Strikes the request that creates or deletes, after `skipped` such requests have passed.
    pub fn arm(&self, fault: Fault, skipped: usize) {
        self.state.lock().unwrap().armed = Some((fault, skipped));
    }

    pub fn is_armed(&self) -> bool {
        self.state.lock().unwrap().armed.is_some()
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    /// bakeoff, with no way to reach any AWS but this.
    pub fn command(&self, scratch: &Scratch, arguments: &str) -> Command {
        let plain = scratch.command(arguments);
        // With SIGXFSZ ignored, a write past the limit on a file's size fails as on a full disk.
        let mut command = Command::new("sh");
        command.args(["-c", r#"trap '' XFSZ; exec "$@""#, "sh"]).arg(plain.get_program());
        command.args(plain.get_args()).current_dir(scratch.path(""));
        command.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
        self.moto.aim(&mut command);
        command.envs([
            ("AWS_ENDPOINT_URL", self.endpoint.clone()),
            ("AWS_SECRET_ACCESS_KEY", format!("key-{SECRET}")),
            ("AWS_SESSION_TOKEN", format!("token-{SECRET}")),
            ("BAKEOFF_AWS_PACE", self.pace.to_string()),
        ]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Starts the bakeoff that faults strike, with fresh credentials.
    pub fn spawn(&self, command: &mut Command) -> Child {
        let mut state = self.state.lock().unwrap();
        let child = command.spawn().unwrap();
        (state.bakeoff, state.expired) = (child.id(), false);
        child
    }

    pub fn run(&self, scratch: &Scratch, arguments: &str) -> Output {
        self.spawn(&mut self.command(scratch, arguments)).wait_with_output().unwrap()
    }

    pub fn json(&self, scratch: &Scratch, arguments: &str) -> Value {
        let output = self.run(scratch, &format!("{arguments} --json"));
        assert!(output.status.success(), "{arguments}: {}", said(&output));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Asserts the exit code, and that each of these phrases was printed.
    pub fn fails(&self, scratch: &Scratch, arguments: &str, code: i32, phrases: &[&str]) {
        let output = self.run(scratch, arguments);
        let said = said(&output);
        assert_eq!(output.status.code(), Some(code), "{arguments}: {said}");
        for phrase in phrases {
            assert!(said.contains(phrase), "no `{phrase}` in: {said}");
        }
    }
}

pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

impl State {
    fn fault_for(&mut self, request: &Request) -> Option<Fault> {
        match &mut self.armed {
            _ if self.expired => return Some(Fault::ExpiredCredentials),
            _ if !is_change(&request.action()) => return None,
            Some((_, skipped @ 1..)) => {
                *skipped -= 1;
                return None;
            }
            _ => {}
        }
        let (fault, _) = self.armed.take()?;
        self.expired = fault == Fault::ExpiredCredentials;
        Some(fault)
    }
}

fn answer(connection: &TcpStream, state: &Mutex<State>, upstream: &Upstream) {
    let Some(request) = Request::read(connection) else { return };
    let (fault, bakeoff, services) = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        (state.fault_for(&request), state.bakeoff, state.services.clone())
    };
    let serve = || {
        let served = services.iter().find_map(|service| service.serve(&request));
        served.unwrap_or_else(|| upstream.send(&request))
    };
    let response = match fault {
        Some(fault) => fault.strike(&request, connection, bakeoff, serve),
        None => serve(),
    };
    response.write(connection);
}
