//! EC2 as its documents describe it, where moto is more lenient: client tokens, limits, new
//! resources that are not visible at once, groups in use, and zones without capacity.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::{Captures, Regex};

use crate::front::{Front, Request, Response, Service, Upstream};

pub type Form = BTreeMap<String, String>;

/// What stands for an instance once it is launched.
pub trait Machines: Send + Sync {
    /// Boots one with this user data and authorised key; its address, and its console's text.
    fn boot(&self, user_data: &str, authorized_key: &str) -> (String, String);
}

#[derive(Clone)]
pub struct Launched {
    pub id: String,
    pub order: Form,
    /// Its address and its console. Without them it is reported as stopped, with no address.
    machine: Option<(String, String)>,
}

#[derive(Default)]
pub struct State {
    pub launched: Vec<Launched>,
    /// Pairs of a subnet and an instance type for which there is no capacity.
    pub full: BTreeSet<(String, String)>,
    /// A type to report in place of the one that was ordered.
    pub substitute: Option<&'static str>,
    pub machines: Option<Arc<dyn Machines>>,
    broken_rules: Vec<String>,
    living: BTreeSet<String>,
    tokens: BTreeMap<String, (Form, Response)>,
    public_keys: BTreeMap<String, String>,
    /// The actions that will deny, once, that the newest resource exists.
    lagging: BTreeSet<&'static str>,
    catalogue: BTreeMap<Vec<u8>, Response>,
}

pub struct StrictEc2 {
    moto: Upstream,
    state: Mutex<State>,
}

pub fn decoded(text: &str) -> String {
    String::from_utf8(BASE64_STANDARD.decode(text).unwrap()).unwrap()
}

impl StrictEc2 {
    pub fn behind(front: &Front) -> Arc<Self> {
        let ec2 = Arc::new(Self { moto: front.upstream.clone(), state: Mutex::default() });
        front.add(ec2.clone());
        // moto's default VPC lacks the gateway that AWS's has.
        let first = |action, name| ec2.ask(action, &[]).elements(name).remove(0);
        let gateway = first("CreateInternetGateway", "internetGatewayId");
        let table = first("DescribeRouteTables", "routeTableId");
        let everywhere = ("DestinationCidrBlock", "0.0.0.0/0");
        ec2.ask("CreateRoute", &[("RouteTableId", &table), ("GatewayId", &gateway), everywhere]);
        ec2
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Asks moto itself.
    pub fn ask(&self, action: &str, parameters: &[(&str, &str)]) -> Response {
        self.moto.expect(&Request::query(&format!("ec2:{action}"), parameters))
    }

    pub fn running(&self) -> Vec<String> {
        let running = [("Filter.1.Name", "instance-state-name"), ("Filter.1.Value.1", "running")];
        self.ask("DescribeInstances", &running).elements("instanceId")
    }

    /// What is left behind, and the rules that were broken since the last call.
    pub fn problems(&self) -> Vec<String> {
        let mut groups = self.ask("DescribeSecurityGroups", &[]).elements("groupName");
        groups.retain(|name| name != "default");
        let keys = self.ask("DescribeKeyPairs", &[]).elements("keyName");
        [self.running(), groups, keys, std::mem::take(&mut self.state().broken_rules)].concat()
    }

    fn launch(&self, state: &mut State, request: &Request, order: Form) -> Response {
        if let Some((first, answer)) = state.tokens.get(&order["ClientToken"]) {
            let mismatch = request.refused(400, "IdempotentParameterMismatch", "The token is used");
            return if *first == order { answer.clone() } else { mismatch };
        }
        let (subnet, kind) = (&order["NetworkInterface.1.SubnetId"], &order["InstanceType"]);
        if state.full.contains(&(subnet.clone(), kind.clone())) {
            let message = format!("We do not have sufficient {kind} capacity in this zone");
            return request.refused(500, "InsufficientInstanceCapacity", &message);
        }
        let twin = |it: &Launched| {
            let same = |key| it.order.get(key) == order.get(key);
            same("KeyName") && same(NAME_TAG) && state.living.contains(&it.id)
        };
        assert_eq!(order["TagSpecification.1.Tag.1.Key"], "Name");
        if state.launched.iter().any(twin) {
            state.broken_rules.push(format!("{} is launched twice", order[NAME_TAG]));
        }
        let answer = self.moto.expect(request);
        let (user_data, key) = (decoded(&order["UserData"]), &state.public_keys[&order["KeyName"]]);
        for id in answer.elements("instanceId") {
            let machine = state.machines.as_ref().map(|it| it.boot(&user_data, key));
            state.living.insert(id.clone());
            state.launched.push(Launched { id, order: order.clone(), machine });
        }
        let answer = readdressed(state, &answer);
        state.lagging.insert("DescribeInstances");
        state.tokens.insert(order["ClientToken"].clone(), (order, answer.clone()));
        answer
    }
}

const NAME_TAG: &str = "TagSpecification.1.Tag.1.Value";

/// AWS's limits, and what every request of bakeoff's must say.
fn broken_rule(action: &str, form: &Form) -> Option<&'static str> {
    let value = |key| form.get(key).map_or("", String::as_str);
    let has = |text: &str| form.values().any(|value| value == text);
    let launch = action == "RunInstances";
    let creates = launch || ["CreateSecurityGroup", "ImportKeyPair"].contains(&action);
    let rules = [
        (value("Version") != "2016-11-15", "the API's version is wrong"),
        (has("0.0.0.0/0") || has("::/0"), "it is open to the world"),
        (creates && !(has("bakeoff:lease") && has("bakeoff:expires")), "the tags are missing"),
        (launch && !(1..=64).contains(&value("ClientToken").len()), "a token has 1 to 64 letters"),
        (decoded(value("UserData")).len() > 16_384, "user data has 16 KB at most"),
        (decoded(value("UserData")).contains("PRIVATE KEY"), "user data is no secret"),
        (value("MinCount") != value("MaxCount"), "it would accept part of a cluster"),
        (action == "TerminateInstances" && value("InstanceId.1").is_empty(), "no id is given"),
    ];
    rules.into_iter().find_map(|(broken, rule)| broken.then_some(rule))
}

/// moto's addresses look real, so none may reach bakeoff.
fn readdressed(state: &State, answer: &Response) -> Response {
    let address = Regex::new(r"\b\d+([.-]\d+){3}\b").unwrap();
    let kind = Regex::new("<instanceType>[^<]*").unwrap();
    let one = |part: &str| {
        let launched = state.launched.iter().find(|it| part.starts_with(&it.id));
        let part = match state.substitute {
            Some(other) => kind.replace(part, format!("<instanceType>{other}")),
            None => part.into(),
        };
        match launched.and_then(|it| it.machine.as_ref()) {
            Some((own, _)) => address.replace_all(&part, |_: &Captures| own).into_owned(),
            None => address.replace_all(&part, "").replace(">running<", ">stopped<"),
        }
    };
    let parts: Vec<String> = answer.text().split("<instanceId>").map(one).collect();
    Response { status: answer.status, ..Response::ok(parts.join("<instanceId>")) }
}

impl Service for StrictEc2 {
    fn serve(&self, request: &Request) -> Option<Response> {
        let action = request.action();
        let (action, form) = (action.strip_prefix("ec2:")?, request.form());
        let state = &mut *self.state();
        if let Some(rule) = broken_rule(action, &form) {
            state.broken_rules.push(format!("{action}: {rule}"));
            return Some(request.refused(400, "InvalidParameterValue", rule));
        }
        let lags = state.lagging.remove(action);
        Some(match action {
            "DescribeInstances" if lags => Response::ok("<DescribeInstancesResponse/>"),
            "AuthorizeSecurityGroupIngress" | "RunInstances" if lags => {
                request.refused(400, "InvalidGroup.NotFound", "The security group does not exist")
            }
            "CreateSecurityGroup" => {
                state.lagging.extend(["AuthorizeSecurityGroupIngress", "RunInstances"]);
                return None;
            }
            "ImportKeyPair" => {
                state
                    .public_keys
                    .insert(form["KeyName"].clone(), decoded(&form["PublicKeyMaterial"]));
                return None;
            }
            "RunInstances" => self.launch(state, request, form),
            "DescribeInstances" => readdressed(state, &self.moto.send(request)),
            "GetConsoleOutput" => {
                let launched = state.launched.iter().find(|it| it.id == form["InstanceId"])?;
                let output = BASE64_STANDARD.encode(&launched.machine.as_ref()?.1);
                Response::ok(format!(
                    "<GetConsoleOutputResponse><output>{output}</output></GetConsoleOutputResponse>"
                ))
            }
            "TerminateInstances" => {
                let named = |id: &String| form.values().any(|value| value == id);
                state.living.retain(|id| !named(id));
                // AWS accepts a repetition, and moto does not.
                if self.running().iter().any(named) {
                    return None;
                }
                Response::ok("<TerminateInstancesResponse/>")
            }
            "DeleteSecurityGroup" => {
                let mut living = state.launched.iter().filter(|it| state.living.contains(&it.id));
                living.find(|it| {
                    it.order["NetworkInterface.1.SecurityGroupId.1"] == form["GroupId"]
                })?;
                request.refused(400, "DependencyViolation", "The group has a dependent object")
            }
            // moto takes long over these, and they never change.
            "DescribeImages" | "DescribeInstanceTypes" | "DescribeInstanceTypeOfferings" => {
                let known = state.catalogue.entry(request.body.clone());
                known.or_insert_with(|| self.moto.send(request)).clone()
            }
            _ => return None,
        })
    }
}
