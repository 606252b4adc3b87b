//! One HTTP exchange, with the SDK's own TLS, proxy settings and time-outs.

use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::{Connector, tls};
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::http::HttpConnector;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;
use http::Request;

use super::client::Aws;

pub struct Transport {
    aws: &'static Aws,
    connector: Connector,
}

impl Transport {
    pub fn new(aws: &'static Aws) -> Self {
        let connector = Connector::builder()
            .tls_provider(tls::Provider::Rustls(CryptoMode::AwsLc))
            .proxy_config(ProxyConfig::from_env());
        Self { aws, connector: connector.build() }
    }

    /// The status and the text of the answer.
    pub fn exchange(&self, request: Request<String>) -> Result<(u16, String), BoxError> {
        let answer = async {
            let response = self.connector.call(request.map(SdkBody::from).try_into()?).await?;
            let status = response.status().as_u16();
            let body = ByteStream::new(response.into_body()).collect().await?;
            Ok((status, String::from_utf8(body.to_vec())?))
        };
        self.aws.wait(async { tokio::time::timeout(self.aws.patience, answer).await? })
    }
}
