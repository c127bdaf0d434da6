//! Which material a prim is bound to: its own or an ancestor's, directly or as a member of a collection.

use std::collections::HashMap;

use openusd::sdf::Path;
use openusd::usd::{Collection, MembershipQuery, Prim, is_collection_api_path};

use super::values::{ancestors, opinion, strings, targets};

/// A binding for previews comes before one for any purpose. One for final renders is better than none.
const PURPOSES: [&str; 3] = ["preview", "", "full"];

struct Binding {
    purpose: String,
    material: Path,
    /// `None` binds all that is below.
    members: Option<MembershipQuery>,
    outranks_descendants: bool,
}

#[derive(Default)]
pub struct Bindings {
    /// Those that each prim makes, the strongest first.
    known: HashMap<Path, Vec<Binding>>,
    /// Whether a collection gave its members by an expression, which is not evaluated.
    pub has_met_an_expression: bool,
}

impl Bindings {
    pub fn material_of(&mut self, prim: &Prim) -> Option<Prim> {
        let line: Vec<Prim> = ancestors(prim).collect();
        for ancestor in &line {
            if !self.known.contains_key(ancestor.path()) {
                let made = self.made_by(ancestor);
                self.known.insert(ancestor.path().clone(), made);
            }
        }
        PURPOSES.into_iter().find_map(|purpose| {
            let applies = |binding: &&Binding| {
                binding.purpose == purpose
                    && binding.members.as_ref().is_none_or(|all| all.is_path_included(prim.path()))
            };
            let strongest = line.iter().filter_map(|ancestor| self.known[ancestor.path()].iter().find(applies));
            let winner = strongest.reduce(|nearer, outer| if outer.outranks_descendants { outer } else { nearer })?;
            Some(prim.stage().prim(winner.material.clone()))
        })
    }

    fn made_by(&mut self, prim: &Prim) -> Vec<Binding> {
        let names = prim.property_names().unwrap_or_default();
        let mut bindings: Vec<Binding> = names.iter().filter_map(|name| self.binding(prim, name.as_str())).collect();
        bindings.sort_by_key(|binding| binding.members.is_none());
        bindings
    }

    fn binding(&mut self, prim: &Prim, name: &str) -> Option<Binding> {
        let steps: Vec<&str> = name.strip_prefix("material:binding")?.split(':').collect();
        let (purpose, is_for_collection) = match steps[..] {
            [""] => ("", false),
            ["", "collection", _] => ("", true),
            ["", "collection", purpose, _] => (purpose, true),
            ["", purpose] => (purpose, false),
            _ => return None,
        };
        let targets = targets(prim, name);
        let mut members = None;
        if is_for_collection {
            let (owner, name) = targets.iter().find_map(is_collection_api_path)?;
            let collection = Collection::new(owner, name);
            self.has_met_an_expression |= collection.has_expression(prim.stage()).unwrap_or(false);
            members = Some(collection.compute_membership_query(prim.stage()).ok()?);
        }
        let sites = prim.relationship(name).property_stack().unwrap_or_default();
        let strength = sites.iter().find_map(|site| opinion(prim.stage(), site, "bindMaterialAs"));
        Some(Binding {
            purpose: purpose.to_owned(),
            material: targets.into_iter().find(|target| !target.is_property_path())?,
            members,
            outranks_descendants: strength.is_some_and(|strength| strings(strength) == ["strongerThanDescendants"]),
        })
    }
}
