//! What a failed request means: whether it may have taken effect, and what the user can do.

use aws_sdk_sts::error::{ProvideErrorMetadata, SdkError};

use super::client::explained;
use crate::error::Error;

const THROTTLED: [&str; 4] = ["Throttl", "RequestLimitExceeded", "TooManyRequests", "SlowDown"];
const EXPIRED: [&str; 3] = ["ExpiredToken", "RequestExpired", "TokenRefreshRequired"];
const UNKNOWN_KEYS: [&str; 6] = [
    "InvalidClientTokenId",
    "UnrecognizedClient",
    "InvalidAccessKeyId",
    "InvalidSignature",
    "SignatureDoesNotMatch",
    "AuthFailure",
];
const DENIED: [&str; 2] = ["AccessDenied", "UnauthorizedOperation"];
/// The code of a request that was never sent, for want of credentials or an endpoint.
pub(super) const NOT_SENT: &str = "NotSent";

#[derive(Clone, Debug)]
pub struct Failure {
    /// As IAM spells it, such as `s3:PutObject`.
    pub action: &'static str,
    /// AWS's error code; empty if it gave none.
    pub code: String,
    pub message: String,
    /// The HTTP status, if there was an answer.
    pub status: Option<u16>,
    /// The profile that it was made with, if that asks for an MFA code.
    pub mfa_profile: Option<String>,
}

impl Failure {
    pub fn of<E>(action: &'static str, error: &SdkError<E>) -> Self
    where
        E: ProvideErrorMetadata + std::error::Error + 'static,
    {
        let status = error.raw_response().map(|response| response.status().as_u16());
        let message = error.message().map_or_else(|| explained(error), str::to_owned);
        let code = match error {
            SdkError::ConstructionFailure(_) => NOT_SENT,
            SdkError::DispatchFailure(_) if message.contains("credential") => NOT_SENT,
            _ => error.code().unwrap_or_default(),
        };
        Self { action, code: code.to_owned(), message, status, mfa_profile: None }
    }

    fn is_any(&self, codes: &[&str]) -> bool {
        codes.iter().any(|code| self.code.starts_with(code))
    }

    /// AWS may have carried the request out all the same.
    pub fn doubtful(&self) -> bool {
        let refused = self.status.is_some_and(|status| (400..500).contains(&status));
        // The status of a server's error is not a 5xx with every service.
        self.code != NOT_SENT && (!refused || self.code.starts_with("Internal"))
    }

    pub fn throttled(&self) -> bool {
        self.is_any(&THROTTLED) || self.status == Some(429)
    }

    /// The same request may well succeed later.
    pub fn transient(&self) -> bool {
        self.doubtful() || self.throttled()
    }

    pub fn denied(&self) -> bool {
        self.is_any(&DENIED)
    }

    pub fn cause(&self) -> String {
        let Self { action, code, message, status, .. } = self;
        // After a wrong signature AWS goes on to quote the request, with its session token.
        let message = message.split("The Canonical String").next().unwrap_or_default().trim();
        match status {
            None if code == NOT_SENT => format!("{action} was not sent: {message}"),
            None => format!("cannot reach AWS for {action}: {message}"),
            Some(status) if code.is_empty() => format!("{action} failed with HTTP {status}"),
            Some(_) => format!("{action} failed with {code}: {message}"),
        }
    }

    fn remedy(&self) -> String {
        let unauthorised = self.code == NOT_SENT || self.denied();
        if let Some(profile) = self.mfa_profile.as_deref().filter(|_| unauthorised) {
            return remedy_for_mfa(profile);
        }
        let fixed = if self.is_any(&EXPIRED) {
            "your AWS credentials have expired: renew them, as with `aws login` or `aws sso login`"
        } else if self.code == NOT_SENT {
            "sign in to AWS: set `aws.profile` or AWS_PROFILE, or run `aws login` or `aws sso login`"
        } else if self.is_any(&UNKNOWN_KEYS) {
            "check your AWS keys, this machine's clock, and that the region is enabled"
        } else if self.denied() {
            return format!("allow {} to these credentials, or what AWS names above", self.action);
        } else if self.throttled() {
            "others use the account's request quota: try again, with BAKEOFF_AWS_PACE=3"
        } else if self.status.is_none() {
            "check the network and the region's name"
        } else if self.doubtful() {
            "the fault is AWS's: try again"
        } else {
            remedy_for_shortage(&format!("{} {}", self.code, self.message))
                .unwrap_or("correct what AWS names; `bakeoff doctor` checks the usual causes")
        };
        fixed.to_owned()
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::infrastructure(failure.cause()).remedy(failure.remedy())
    }
}

fn remedy_for_mfa(profile: &str) -> String {
    let quoted = shlex::try_quote(profile).unwrap_or_default();
    format!(
        "the profile {quoted} asks for an MFA code, which only the AWS CLI can take. Enter the code \
         with `aws sts get-caller-identity --profile {quoted}`. Then give bakeoff a new profile with \
         the line `credential_process = aws configure export-credentials --profile {quoted}`"
    )
}

fn mentions(reason: &str, phrases: &[&str]) -> bool {
    let reason = reason.to_lowercase().replace('_', " ");
    phrases.iter().any(|phrase| reason.contains(phrase))
}

/// Whether AWS's reason for not starting instances holds for one zone or subnet only.
pub fn is_local_shortage(reason: &str) -> bool {
    let phrases = [
        "capacity",
        "spot price",
        "availability zone",
        "free addresses",
        "insufficientfreeaddresses",
    ];
    mentions(reason, &phrases) && !is_quota(reason)
}

fn is_quota(reason: &str) -> bool {
    mentions(reason, &["quota", "vcpu limit", "limitexceeded", "limit exceeded", "count exceeded"])
}

/// What to do when AWS has, or allows, too few instances.
pub fn remedy_for_shortage(reason: &str) -> Option<&'static str> {
    if is_quota(reason) {
        Some("raise the account's quota under Service Quotas, or ask for fewer or smaller nodes")
    } else if is_local_shortage(reason) {
        Some("list subnets of other zones in `aws.subnets`, turn `aws.spot` off, or try later")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answered(status: u16, code: &str, message: &str) -> Failure {
        let (code, message) = (code.to_owned(), message.to_owned());
        Failure {
            action: "elasticmapreduce:RunJobFlow",
            code,
            message,
            status: Some(status),
            mfa_profile: None,
        }
    }

    #[test]
    fn a_servers_error_is_doubtful_whatever_its_status() {
        assert!(answered(400, "InternalServerError", "").doubtful());
        assert!(answered(502, "", "").doubtful());
        assert!(!answered(400, "ThrottlingException", "").doubtful());
    }

    #[test]
    fn a_session_token_that_aws_quotes_is_not_repeated() {
        let message = "No match.\n\nThe Canonical String should be 'x-amz-security-token:hush'";
        let error = Error::from(answered(400, "InvalidSignatureException", message));
        assert!(error.cause.ends_with("No match."), "{error}");
    }
}
