//! Clients for AWS. Nothing else talks to it.

pub mod backoff;
pub mod client;
pub mod emr;
pub mod failure;
pub mod prices;
pub mod s3;
