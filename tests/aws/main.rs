//! The real AWS SDK against moto on loopback, behind a front that is as strict as AWS's documents.
//! The addresses that moto hands out look real; nothing here connects to them.
#![cfg(target_os = "linux")]

mod advice;
mod credentials;
mod ec2;
mod emr;
mod front;
#[path = "../hosts/mod.rs"]
#[allow(dead_code, reason = "the ssh provider's tests use the rest")]
mod hosts;
mod matrix;
#[path = "../advise/month.rs"]
#[allow(dead_code, reason = "the tests of advise use the rest")]
mod month;
#[path = "../moto/mod.rs"]
#[allow(dead_code, reason = "buckets are filled through the front")]
mod moto;
mod policy;
#[path = "../scratch/mod.rs"]
#[allow(dead_code, reason = "commands run through the front")]
mod scratch;
mod slow_links;
mod terraform;
