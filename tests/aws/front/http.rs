//! Just enough HTTP to stand between the SDK and moto: one request to a connection.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

type Headers = BTreeMap<String, String>;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub target: String,
    /// With names in lower case.
    pub headers: Headers,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    /// Before each quarter of the body.
    pub pause: Duration,
    pub headers: Headers,
    pub body: Vec<u8>,
}

fn head(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        reader.read_until(b'\n', &mut head).ok().filter(|&read| read > 0)?;
    }
    Some(head)
}

fn owned(headers: &[httparse::Header]) -> Headers {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    headers.iter().map(|header| (header.name.to_lowercase(), text(header.value))).collect()
}

fn write(
    mut stream: &TcpStream,
    first_line: &str,
    headers: &Headers,
    body: &[u8],
    pause: Duration,
) {
    let mut headers = headers.clone();
    headers.insert("content-length".to_owned(), body.len().to_string());
    headers.insert("connection".to_owned(), "close".to_owned());
    let lines = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
    let head = format!("{first_line}\r\n{}\r\n", lines.collect::<String>());
    // The other side may have been killed.
    if pause.is_zero() {
        return drop(stream.write_all(&[head.as_bytes(), body].concat()));
    }
    let _ = stream.write_all(head.as_bytes());
    for quarter in body.chunks(body.len() / 4 + 1) {
        std::thread::sleep(pause);
        let _ = stream.write_all(quarter);
    }
}

impl Request {
    pub fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let head = head(&mut reader)?;
        let mut slots = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut slots);
        parsed.parse(&head).unwrap();
        let headers = owned(parsed.headers);
        let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        Some(Self { method: parsed.method?.into(), target: parsed.path?.into(), headers, body })
    }

    /// moto tells services and regions apart by the scope of a signature, which it does not check.
    pub fn new(service: &str, method: &str, target: &str, body: impl Into<Vec<u8>>) -> Self {
        let scope = format!(
            "AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/{service}/aws4_request, \
             SignedHeaders=host, Signature=0"
        );
        let headers = Headers::from([("authorization".to_owned(), scope)]);
        Self { method: method.into(), target: target.into(), headers, body: body.into() }
    }

    pub fn with(mut self, header: &str, value: &str) -> Self {
        self.headers.insert(header.to_owned(), value.to_owned());
        self
    }

    pub fn emr(action: &str, body: &Value) -> Self {
        Self::new("elasticmapreduce", "POST", "/", body.to_string())
            .with("x-amz-target", &format!("ElasticMapReduce.{action}"))
            .with("content-type", "application/x-amz-json-1.1")
    }

    /// `action` is spelled as in a policy, such as `iam:CreateRole`.
    pub fn query(action: &str, parameters: &[(&str, &str)]) -> Self {
        let (service, name) = action.split_once(':').unwrap();
        let mut form = form_urlencoded::Serializer::new(String::new());
        let body = form.append_pair("Action", name).extend_pairs(parameters).finish();
        Self::new(service, "POST", "/", body)
            .with("content-type", "application/x-www-form-urlencoded")
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn form(&self) -> BTreeMap<String, String> {
        form_urlencoded::parse(&self.body).into_owned().collect()
    }

    pub fn service(&self) -> &str {
        self.header("authorization").split('/').nth(3).unwrap_or("unsigned")
    }

    /// Such as `s3:PutObject`.
    pub fn action(&self) -> String {
        let on_object = self.target.split('?').next().unwrap().trim_matches('/').contains('/');
        let name = match (self.service(), self.method.as_str()) {
            ("s3", "PUT") => "PutObject".to_owned(),
            ("s3", "POST" | "DELETE") => "DeleteObject".to_owned(),
            ("s3", _) if on_object => "GetObject".to_owned(),
            ("s3", _) => "ListBucket".to_owned(),
            _ => match self.header("x-amz-target").split_once('.') {
                Some((_, name)) => name.to_owned(),
                None => self.form().remove("Action").unwrap_or_default(),
            },
        };
        format!("{}:{name}", self.service())
    }

    pub fn send_to(&self, address: &str) -> Response {
        let stream = TcpStream::connect(address).unwrap();
        let first_line = format!("{} {} HTTP/1.1", self.method, self.target);
        write(
            &stream,
            &first_line,
            &self.clone().with("host", address).headers,
            &self.body,
            Duration::ZERO,
        );
        let mut reader = BufReader::new(stream);
        let head = head(&mut reader).unwrap();
        let mut slots = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Response::new(&mut slots);
        parsed.parse(&head).unwrap();
        let mut body = Vec::new();
        reader.read_to_end(&mut body).unwrap();
        Response {
            status: parsed.code.unwrap(),
            headers: owned(parsed.headers),
            body,
            ..Response::ok("")
        }
    }

    /// An error, in the dialect of this request's service.
    pub fn refused(&self, status: u16, code: &str, message: &str) -> Response {
        let escaped = quick_xml::escape::escape(message);
        let error = format!("<Error><Code>{code}</Code><Message>{escaped}</Message></Error>");
        let body = match self.service() {
            "elasticmapreduce" => json!({"__type": code, "Message": message}).to_string(),
            "s3" => error,
            "ec2" => format!("<Response><Errors>{error}</Errors></Response>"),
            _ => format!("<ErrorResponse>{error}</ErrorResponse>"),
        };
        Response { status, ..Response::ok(body) }
    }
}

impl Response {
    pub fn ok(body: impl ToString) -> Self {
        Self {
            status: 200,
            pause: Duration::ZERO,
            headers: Headers::new(),
            body: body.to_string().into_bytes(),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{}", self.text()))
    }

    /// The text of every XML element of this name.
    pub fn elements(&self, name: &str) -> Vec<String> {
        let pattern = regex::Regex::new(&format!("<{name}>([^<]*)</{name}>")).unwrap();
        pattern.captures_iter(&self.text()).map(|found| found[1].to_owned()).collect()
    }

    pub fn write(&self, stream: &TcpStream) {
        write(
            stream,
            &format!("HTTP/1.1 {} -", self.status),
            &self.headers,
            &self.body,
            self.pause,
        );
    }
}
