//! Project parameters: inputs that a project exposes by name, to its own panel and to `--set`.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Document, Socket};
use crate::error::suggestion;
use crate::node::{Input, Kind, Registry};
use crate::text::numbered;
use crate::value::Json;
use crate::{Result, fail};

/// Its type, range and help are those of the inputs that use it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub value: Json,
    /// Set for this run alone, where a node may refuse what in a saved project it would only warn of.
    #[serde(skip)]
    pub overridden: bool,
}

impl Document {
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// The inputs that take their value from the parameter.
    pub fn parameter_users<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Socket> + 'a {
        self.nodes.iter().flat_map(move |(&id, node)| {
            node.parameters.iter().filter(move |(_, used)| *used == name).map(move |(input, _)| Socket::new(id, input))
        })
    }

    /// Sets a parameter from its command-line form.
    pub fn override_parameter(&mut self, name: &str, text: &str, registry: &Registry) -> Result<()> {
        let inputs: Vec<&Input> = self.parameter_users(name).filter_map(|user| self.input(&user, registry)).collect();
        let Some(index) = self.parameters.iter().position(|parameter| parameter.name == name) else {
            let known = self.parameters.iter().map(|parameter| parameter.name.as_str());
            fail!("the project has no parameter \"{name}\"; {}", suggestion(name, known));
        };
        if self.parameter_users(name).all(|user| !self.nodes[&user.node].wires_into(&user.name).is_empty()) {
            fail!("parameter \"{name}\" has no effect: a wire feeds its input");
        }
        for input in inputs {
            let value = input.parse(text).map_err(|error| error.at(format_args!("parameter \"{name}\"")))?;
            self.parameters[index] = Parameter { name: name.to_owned(), value, overridden: true };
        }
        Ok(())
    }

    /// `wanted`, with a number after it if that name is taken.
    pub fn free_parameter_name(&self, wanted: &str) -> String {
        numbered(wanted, "_").find(|name| self.parameter(name).is_none()).unwrap_or_default()
    }

    /// Replaces the path of each source file, in nodes, parameters and the light, with what `change` makes of it.
    pub fn map_paths(&mut self, registry: &Registry, mut change: impl FnMut(&str) -> PathBuf) {
        let mut rewrite = |value: &mut Json| {
            if let Some(path) = value.as_str().filter(|path| !path.is_empty()) {
                *value = change(path).to_string_lossy().into();
            }
        };
        let mut exposed = Vec::new();
        for node in self.nodes.values_mut() {
            let inputs = registry.get(&node.type_id).into_iter().flat_map(|node_type| &node_type.inputs);
            for input in inputs.filter(|input| matches!(input.kind, Kind::Path(_))) {
                exposed.extend(node.parameters.get(input.id).cloned());
                Arc::make_mut(node).values.get_mut(input.id).into_iter().for_each(&mut rewrite);
            }
        }
        self.parameters.iter_mut().filter(|p| exposed.contains(&p.name)).for_each(|p| rewrite(&mut p.value));
        self.change_light_files(rewrite);
    }
}
