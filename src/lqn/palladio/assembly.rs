//! Takes a system apart into instances of basic components, and connects them directly.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::behaviour::steps;
use super::node::Node;
use crate::error::Result;
use crate::lqn::architecture::{
    Architecture, Assignments, Component, Connectors, Instance, Pool, Service,
};

const MAX_NESTING: usize = 32;
const MAX_INSTANCES: usize = 10_000;

/// The system, or a component in its place in it.
struct Part<'a> {
    component: Node<'a>,
    /// By the ids of their assembly contexts.
    parts: BTreeMap<String, Part<'a>>,
    instance: Option<usize>,
    provides: Connectors,
}

struct Assembler<'a> {
    architecture: &'a mut Architecture,
    /// The container of each allocated assembly context.
    allocation: BTreeMap<String, String>,
    parts: usize,
}

/// Returns who serves the system's own roles.
pub fn assemble(allocation: Node, architecture: &mut Architecture) -> Result<Connectors> {
    allocation.only(&["allocationContexts", "targetResourceEnvironment", "system"])?;
    let placed = allocation.all("allocationContexts").map(|it| {
        it.only(&["resourceContainer", "assemblyContext"])?;
        Ok((it.target("assemblyContext")?.id(), it.target("resourceContainer")?.id()))
    });
    let mut assembler =
        Assembler { architecture, allocation: placed.collect::<Result<_>>()?, parts: 0 };
    let system = assembler.part(allocation.target("system")?, None, Assignments::new(), 0)?;
    assembler.connect(&system, Connectors::new())?;
    Ok(system.provides)
}

/// `Assembly`, `ProvidedDelegation` or `RequiredDelegation`, for operations or infrastructure.
fn connector_kind(connector: Node) -> String {
    connector.kind().replace("Infrastructure", "").replace("Connector", "")
}

impl<'a> Part<'a> {
    fn inner(&self, connector: Node, feature: &'static str) -> Result<(&String, &Self)> {
        let found = self.parts.get_key_value(&connector.target(feature)?.id());
        found.ok_or_else(|| connector.error("it connects an assembly context of another structure"))
    }

    fn provider(&self, role: Node) -> Option<usize> {
        self.instance.or_else(|| self.provides.get(&role.id()).copied())
    }
}

impl Assembler<'_> {
    fn part<'n>(
        &mut self,
        component: Node<'n>,
        container: Option<String>,
        configured: Assignments,
        depth: usize,
    ) -> Result<Part<'n>> {
        self.parts += 1;
        if depth > MAX_NESTING || self.parts > MAX_INSTANCES {
            return Err(component.error(format!(
                "components are nested over {MAX_NESTING} deep, or number over {MAX_INSTANCES}"
            )));
        }
        let mut parameters = component.assignments("componentParameterUsage")?;
        parameters.extend(configured);
        let mut part = Part { component, parts: [].into(), instance: None, provides: [].into() };
        if component.kind() == "BasicComponent" {
            let Architecture { components, instances, .. } = &mut *self.architecture;
            if let Entry::Vacant(unread) = components.entry(component.id()) {
                unread.insert(basic(component)?);
            }
            part.instance = Some(instances.len());
            let connectors = Connectors::new();
            instances.push(Instance {
                component: component.id(),
                container,
                parameters,
                connectors,
            });
            return Ok(part);
        }
        if !["System", "SubSystem", "CompositeComponent"].contains(&component.kind()) {
            return Err(component.unsupported());
        }
        component.only(&[&DECLARATIONS[..], &["assemblyContexts", "connectors"]].concat())?;
        for context in component.all("assemblyContexts") {
            context.only(&["encapsulatedComponent", "configParameterUsages"])?;
            let container = self.allocation.get(&context.id()).or(container.as_ref()).cloned();
            let mut configured = parameters.clone();
            configured.extend(context.assignments("configParameterUsages")?);
            let inner = context.target("encapsulatedComponent")?;
            part.parts.insert(context.id(), self.part(inner, container, configured, depth + 1)?);
        }
        for it in
            component.all("connectors").filter(|it| connector_kind(*it) == "ProvidedDelegation")
        {
            let provider =
                part.inner(it, "assemblyContext")?.1.provider(it.target("innerProvidedRole")?);
            let role = it.target("outerProvidedRole")?.id();
            part.provides.extend(provider.map(|instance| (role, instance)));
        }
        Ok(part)
    }

    /// `outside` serves the part's required roles.
    fn connect(&mut self, part: &Part, outside: Connectors) -> Result<()> {
        if let Some(instance) = part.instance {
            self.architecture.instances[instance].connectors = outside;
            return Ok(());
        }
        let mut served: BTreeMap<&String, Connectors> = BTreeMap::new();
        for it in part.component.all("connectors") {
            let (context, role, provider) = match &*connector_kind(it) {
                "ProvidedDelegation" => continue,
                "Assembly" => {
                    let (_, server) = part.inner(it, "providingAssemblyContext")?;
                    (
                        "requiringAssemblyContext",
                        "requiredRole",
                        server.provider(it.target("providedRole")?),
                    )
                }
                "RequiredDelegation" => {
                    let provider = outside.get(&it.target("outerRequiredRole")?.id()).copied();
                    ("assemblyContext", "innerRequiredRole", provider)
                }
                _ => return Err(it.unsupported()),
            };
            let role = it.target(role)?.id();
            served
                .entry(part.inner(it, context)?.0)
                .or_default()
                .extend(provider.map(|it| (role, it)));
        }
        let mut inner = part.parts.iter();
        inner.try_for_each(|(id, inner)| self.connect(inner, served.remove(id).unwrap_or_default()))
    }
}

/// What any component may declare without doing anything.
const DECLARATIONS: [&str; 5] = [
    "providedRoles",
    "requiredRoles",
    "resourceRequiredRoles",
    "componentParameterUsage",
    "parentCompleteComponentTypes",
];

fn basic(component: Node) -> Result<Component> {
    component
        .only(&[&DECLARATIONS[..], &["serviceEffectSpecifications", "passiveResource"]].concat())?;
    let pools = component
        .all("passiveResource")
        .map(|it| Ok((it.id(), Pool { name: it.name(), capacity: it.expression("capacity")? })));
    let services = component.all("serviceEffectSpecifications").map(|seff| {
        if seff.kind() != "ResourceDemandingSEFF" {
            return Err(seff.unsupported());
        }
        let signature = seff.target("describedService")?;
        Ok((signature.id(), Service { name: signature.name(), steps: steps(seff)? }))
    });
    Ok(Component {
        name: component.name(),
        pools: pools.collect::<Result<_>>()?,
        services: services.collect::<Result<_>>()?,
    })
}
