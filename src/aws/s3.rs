//! Listing, streaming, writing and deleting the objects of a bucket.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use aws_sdk_s3::Client;
use aws_sdk_s3::config::{Builder, Region};
use aws_sdk_s3::primitives::ByteStream;
use aws_sdk_s3::types::RequestPayer;
use aws_sdk_s3::types::{Delete, ObjectIdentifier};

use super::backoff::Backoff;
use super::client::{Aws, explained, timeouts};
use super::download::Download;
use super::failure::Failure;
use crate::error::{Error, Result};

const MOST_KEYS_TO_DELETE: usize = 1000;
const MOST_CONFLICTS: u32 = 4;
/// After so many downloads in a row have been too slow, the link is taken to be down.
const MOST_STALLS: u32 = 32;
/// For the pauses between a request's tries, beside the time for two answers.
const RETRY_PAUSES: Duration = Duration::from_secs(30);
/// An upload has the time for one answer again for each such part: 70 kB/s at the usual minute.
const UPLOAD_PART: usize = 4 << 20;

/// The bucket and key of `s3://bucket/key`, which Hadoop spells `s3a` or `s3n`.
pub fn split_url(url: &str) -> Option<(&str, &str)> {
    let rest = ["s3://", "s3a://", "s3n://"].iter().find_map(|scheme| url.strip_prefix(scheme))?;
    Some(rest.split_once('/').unwrap_or((rest, "")))
}

pub struct Object {
    pub key: String,
    /// It changes with the contents.
    pub etag: Option<String>,
}

pub struct Bucket {
    aws: &'static Aws,
    client: Client,
    pub name: String,
    pub region: String,
    payer: Option<RequestPayer>,
    stalls: Arc<AtomicU32>,
}

impl Bucket {
    pub fn open(name: &str) -> Result<Self> {
        Self::open_as(Aws::shared()?, name)
    }

    /// Follows the bucket to its own region, whichever the user has configured.
    pub fn open_as(aws: &'static Aws, name: &str) -> Result<Self> {
        if name.contains('@') {
            return Err(Error::input("the address holds a key, and bakeoff takes none from there")
                .remedy(
                    "write it like s3://BUCKET/PREFIX, and give the key as you do to the AWS CLI",
                ));
        }
        // Without a limit on the whole request, a listing could trickle for ever.
        let limits =
            timeouts(aws.patience).to_builder().operation_timeout(aws.patience * 2 + RETRY_PAUSES);
        let config = Builder::from(&aws.config)
            .timeout_config(limits.build())
            // S3's stand-ins seldom have a host name for each bucket.
            .force_path_style(aws.config.endpoint_url().is_some());
        let download = Download::new(format!("s3://{name}"), aws.patience);
        let probe = Client::from_conf(config.clone().build()).head_bucket().bucket(name).send();
        let probe = download.show_during(probe);
        let region = aws.logged("s3:ListBucket", || match aws.wait(probe) {
            Ok(found) => Ok(found.bucket_region),
            Err(error) => match error.raw_response() {
                Some(answer) => Ok(answer.headers().get("x-amz-bucket-region").map(str::to_owned)),
                None => Err(Failure::of("s3:ListBucket", &error)),
            },
        })?;
        let region = region.unwrap_or_else(|| aws.region().to_owned());
        let client = Client::from_conf(config.region(Region::new(region.clone())).build());
        Ok(Self { aws, client, name: name.to_owned(), region, payer: None, stalls: Arc::default() })
    }

    /// With this, listing and reading are charged to the user where the bucket asks for that.
    pub fn paid_by_requester(self, is_paid: bool) -> Self {
        Self { payer: is_paid.then_some(RequestPayer::Requester), ..self }
    }

    pub fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        Ok(self.objects(prefix)?.into_iter().map(|object| object.key).collect())
    }

    /// All whose keys start with `prefix`, in order, through as many pages as it takes.
    pub fn objects(&self, prefix: &str) -> Result<Vec<Object>> {
        let request = self
            .client
            .list_objects_v2()
            .bucket(&self.name)
            .prefix(prefix)
            .set_request_payer(self.payer.clone());
        let mut pages = request.into_paginator().send();
        let mut objects = Vec::new();
        let listing = async {
            while let Some(page) = pages.next().await {
                let listed = page?.contents.into_iter().flatten();
                objects
                    .extend(listed.filter_map(|it| Some(Object { key: it.key?, etag: it.e_tag })));
            }
            Ok(())
        };
        let download = Download::new(format!("s3://{}/{prefix}", self.name), self.aws.patience);
        self.aws.send("s3:ListBucket", download.show_during(listing)).map_err(explain)?;
        Ok(objects)
    }

    pub fn read(&self, key: &str) -> Result<impl Read + use<>> {
        if self.stalls.load(Ordering::Relaxed) >= MOST_STALLS {
            let cause = "it was not asked for, because S3 had stopped answering";
            return Err(Error::infrastructure(cause).remedy("check the network, and try again"));
        }
        let name = format!("s3://{}/{key}", self.name);
        tracing::debug!("downloading {name}");
        let download = Download::new(name, self.aws.patience);
        let request = self
            .client
            .get_object()
            .bucket(&self.name)
            .key(key)
            .set_request_payer(self.payer.clone())
            .send();
        let answer = self.aws.send("s3:GetObject", download.show_during(request));
        if answer.as_ref().is_err_and(|failure| failure.status.is_none()) {
            self.stalls.fetch_add(1, Ordering::Relaxed);
        }
        let (stream, stalls) = (answer.map_err(explain)?.body, self.stalls.clone());
        Ok(Body { aws: self.aws, stream, download, stalls, chunk: Cursor::default() })
    }

    pub fn put(&self, key: &str, contents: Vec<u8>) -> Result<()> {
        self.upload(key, contents, None).map_err(explain)
    }

    /// Writes only if there is no such key, and says whether it wrote.
    pub fn put_new(&self, key: &str, contents: Vec<u8>) -> Result<bool> {
        let mut backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(4));
        let mut conflicts = 0..MOST_CONFLICTS;
        loop {
            let Err(failure) = self.upload(key, contents.clone(), Some("*".to_owned())) else {
                return Ok(true);
            };
            match failure.code.as_str() {
                "PreconditionFailed" => return Ok(false),
                "ConditionalRequestConflict" if conflicts.next().is_some() => backoff.pause(),
                _ => return Err(explain(failure)),
            }
        }
    }

    fn upload(
        &self,
        key: &str,
        contents: Vec<u8>,
        if_none_match: Option<String>,
    ) -> Result<(), Failure> {
        tracing::debug!("uploading {} bytes to s3://{}/{key}", contents.len(), self.name);
        // The SDK's time for an answer starts with the request's first byte, not with its last.
        let patience = self.aws.patience.saturating_mul(1 + (contents.len() / UPLOAD_PART) as u32);
        let request = self.client.put_object().bucket(&self.name).key(key);
        let request = request.set_if_none_match(if_none_match).body(contents.into());
        let limits = timeouts(patience).to_builder().disable_operation_timeout();
        let patient = Builder::default().timeout_config(limits.build());
        self.aws.send("s3:PutObject", request.customize().config_override(patient).send()).map(drop)
    }

    /// A key that is gone already is no failure.
    pub fn delete(&self, keys: &[String]) -> Result<()> {
        for batch in keys.chunks(MOST_KEYS_TO_DELETE) {
            let objects = batch.iter().map(|key| ObjectIdentifier::builder().key(key).build());
            let delete = objects
                .collect::<Result<_, _>>()
                .and_then(|objects| {
                    Delete::builder().set_objects(Some(objects)).quiet(true).build()
                })
                .map_err(Error::infrastructure)?;
            let request = self.client.delete_objects().bucket(&self.name).delete(delete).send();
            let answer = self.aws.send("s3:DeleteObject", request).map_err(explain)?;
            // S3 answers 200 and lists the keys that it kept.
            if let Some(kept) = answer.errors().first() {
                let [key, why] = [kept.key(), kept.message()].map(Option::unwrap_or_default);
                return Err(Error::infrastructure(format!("S3 did not delete {key}: {why}"))
                    .remedy("check that your credentials allow s3:DeleteObject"));
            }
        }
        Ok(())
    }
}

fn explain(failure: Failure) -> Error {
    let said = Error::input(format!("S3 says {}: {}", failure.code, failure.message));
    match failure.code.as_str() {
        "NoSuchBucket" | "NoSuchKey" | "InvalidBucketName" => {
            said.remedy("check the bucket and the key")
        }
        "InvalidObjectState" => said.remedy("restore it from the archive"),
        "AccessDenied" => Error::from(failure).remedy(
            "check that your credentials may use this bucket; to read histories from one whose owner makes readers pay, add --requester-pays",
        ),
        _ => failure.into(),
    }
}

struct Body {
    aws: &'static Aws,
    stream: ByteStream,
    download: Download,
    stalls: Arc<AtomicU32>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let next = match self.aws.wait(self.download.wait(self.stream.try_next())) {
                Ok(next) => next.map_err(|error| explained(&error)),
                Err(too_slow) => Err(too_slow.to_string()),
            };
            let next = next.map_err(|cause| {
                self.stalls.fetch_add(1, Ordering::Relaxed);
                io::Error::new(io::ErrorKind::ConnectionAborted, cause)
            });
            let Some(chunk) = next? else {
                self.stalls.store(0, Ordering::Relaxed);
                return Ok(0);
            };
            self.download.count(chunk.len());
            self.chunk = Cursor::new(chunk.into());
        }
        self.chunk.read(buffer)
    }
}
