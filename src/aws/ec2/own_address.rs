//! The address from which AWS sees this machine.

use std::net::Ipv4Addr;

use http::{Request, Uri};

use super::Ec2;
use crate::error::{Error, Result};

/// AWS's own service for the purpose. It answers over IPv4 only, as the instances will.
const MIRROR: &str = "https://checkip.amazonaws.com/";

impl Ec2 {
    pub fn own_address(&self) -> Result<Ipv4Addr> {
        // With an emulator on this machine, no request should leave it.
        if is_on_loopback(&self.query.endpoint) {
            return Ok(Ipv4Addr::LOCALHOST);
        }
        let request = Request::get(MIRROR).body(String::new()).map_err(Into::into);
        let found = request
            .and_then(|request| self.query.transport.exchange(request))
            .and_then(|(_, text)| Ok(text.trim().parse()?));
        found.map_err(|error| {
            Error::infrastructure(format!("{MIRROR} does not tell this machine's address: {error}"))
                .remedy("write it in ec2.ssh_from")
        })
    }
}

fn is_on_loopback(endpoint: &str) -> bool {
    let uri: Uri = endpoint.parse().unwrap_or_default();
    uri.host().is_some_and(|host| {
        ["localhost", "[::1]"].contains(&host)
            || host.parse().is_ok_and(|it: Ipv4Addr| it.is_loopback())
    })
}
