//! Walks the stage for the prims that are drawn, and where.

use std::collections::HashSet;

use glam::{DMat4, DQuat, DVec3, Vec3};
use kiln_graph::{Result, fail};
use openusd::sdf::{Specifier, Value};
use openusd::usd::{Prim, Stage};

use super::values::{flatten, kind_of, numbers, opinion, texts};
use super::{explain, geometry, mend_text, transforms};
use crate::formats::mesh::scene::{Object, Standing, level_in_name};
use crate::formats::mesh::{Keep, Selection};

const MAX_DEPTH: usize = 256;
const MAX_VISITS: usize = 8_000_000;

pub struct Placed {
    pub prim: Prim,
    pub transform: DMat4,
    /// The display colour that an instancer gives this instance.
    pub color: Option<Vec3>,
}

struct Walk<'a> {
    selection: &'a Selection,
    world: DMat4,
    visits: usize,
    objects: Vec<Object<Placed>>,
}

/// What a prim has from those above it.
#[derive(Clone)]
struct Inherited {
    transform: DMat4,
    standing: Standing,
    /// A guide or a proxy. Unlike being invisible, a prim below can take that back.
    is_not_rendered: bool,
    color: Option<Vec3>,
    depth: usize,
    is_only_child: bool,
}

/// Each prim with a shape, and its transform to the `world`.
pub fn objects(stage: &Stage, world: DMat4, selection: &Selection) -> Result<Vec<Object<Placed>>> {
    let mut walk = Walk { selection, world, visits: 0, objects: Vec::new() };
    let top = Inherited {
        transform: world,
        standing: Standing::default(),
        is_not_rendered: false,
        color: None,
        depth: 0,
        is_only_child: false,
    };
    for name in stage.root_prims().map_err(explain)? {
        let path = openusd::sdf::path(format!("/{}", name.as_str())).map_err(explain)?;
        walk.visit_if_defined(&stage.prim(path), &top)?;
    }
    Ok(walk.objects)
}

impl Walk<'_> {
    /// An `over` or a `class` draws nothing, unless an instancer points into it.
    fn visit_if_defined(&mut self, prim: &Prim, parent: &Inherited) -> Result<()> {
        if prim.specifier().map_err(explain)? == Some(Specifier::Def) { self.visit(prim, parent) } else { Ok(()) }
    }

    fn visit(&mut self, prim: &Prim, parent: &Inherited) -> Result<()> {
        self.visits += 1;
        if parent.depth > MAX_DEPTH || self.visits > MAX_VISITS {
            fail!(
                "{}: the stage is nested deeper than {MAX_DEPTH}, or places over 8 million prims",
                prim.path().as_str()
            );
        }
        let kind = kind_of(prim);
        if !prim.is_active().map_err(explain)? || matches!(&*kind, "Material" | "Shader" | "GeomSubset") {
            return Ok(());
        }
        let (has_shape, own_name) = (geometry::is_a_shape(&kind), prim.path().name().unwrap_or_default());
        let name = if has_shape { name_of(prim, parent.is_only_child) } else { own_name.to_owned() };
        // The shape inside a level may still have the name of the one that it was copied from.
        let is_named_by_parent = name != own_name && level_in_name(&name).is_some();
        let purpose = texts(prim, "purpose").pop();
        let mut state = Inherited {
            transform: transforms::below(parent.transform, self.world, prim),
            standing: parent.standing.named(if is_named_by_parent { &name } else { own_name }),
            is_not_rendered: purpose.map_or(parent.is_not_rendered, |purpose| matches!(&*purpose, "guide" | "proxy")),
            color: parent.color,
            depth: parent.depth + 1,
            is_only_child: false,
        };
        state.standing.is_hidden |= texts(prim, "visibility") == ["invisible"];

        let mut standing = state.standing.clone();
        standing.is_hidden |= state.is_not_rendered;
        let is_instancer = kind == "PointInstancer";
        if is_instancer && !(standing.is_hidden && self.selection.hidden == Keep::LeaveOut) {
            return self.instances(prim, &state);
        }
        // A hidden instancer is listed only so that the warning names it.
        if has_shape || is_instancer {
            let source = Placed { prim: prim.clone(), transform: state.transform, color: state.color };
            self.objects.push(Object { name, standing, source });
            state.standing = state.standing.below_a_mesh(&parent.standing);
        }
        if !is_instancer {
            let children = prim.children().map_err(explain)?;
            state.is_only_child = children.len() == 1;
            for child in children {
                self.visit_if_defined(&child, &state)?;
            }
        }
        Ok(())
    }

    fn instances(&mut self, prim: &Prim, instancer: &Inherited) -> Result<()> {
        let prototypes = prim.relationship("prototypes").targets().map_err(explain)?;
        let prototypes = Vec::from_iter(prototypes.into_iter().map(|path| prim.stage().prim(path)));
        let only_children = Vec::from_iter(prototypes.iter().map(is_only_child));
        let [moves, scales, ids] = ["positions", "scales", "ids"].map(|name| numbers(prim, name));
        let turns = Some(numbers(prim, "orientationsf")).filter(|turns| !turns.is_empty());
        let turns = turns.unwrap_or_else(|| numbers(prim, "orientations"));
        let invisible: HashSet<i64> = numbers(prim, "invisibleIds").into_iter().map(|id| id as i64).collect();
        let inactive = inactive_ids(prim);
        let [colors, color_indices] =
            ["primvars:displayColor", "primvars:displayColor:indices"].map(|name| numbers(prim, name));
        let colors: &[[f64; 3]] = colors.as_chunks().0;
        for (index, &prototype) in numbers(prim, "protoIndices").iter().enumerate() {
            let id = ids.get(index).map_or(index as i64, |&id| id as i64);
            if inactive.contains(&id) {
                continue;
            }
            let chosen = prototype as usize;
            let Some(prototype) = prototypes.get(chosen) else {
                fail!("{}: instance {index} names no prototype", prim.path().as_str())
            };
            let vector = |all: &[f64], default| all.as_chunks().0.get(index).map_or(default, |&v| DVec3::from_array(v));
            let turn = turns.as_chunks().0.get(index).and_then(|&turn| glam::DVec4::from_array(turn).try_normalize());
            let turn = turn.map_or(DQuat::IDENTITY, DQuat::from_vec4);
            let mut instance = instancer.clone();
            instance.transform *=
                DMat4::from_scale_rotation_translation(vector(&scales, DVec3::ONE), turn, vector(&moves, DVec3::ZERO));
            let color = colors.get(color_indices.get(index).map_or(index, |&row| row as usize)).or(colors.first());
            instance.color = color.map(|&color| DVec3::from(color).as_vec3()).or(instancer.color);
            instance.standing.is_hidden |= invisible.contains(&id);
            instance.is_only_child = only_children[chosen];
            self.visit(prototype, &instance)?;
        }
        Ok(())
    }
}

/// Each layer may replace the list, add to it or take from it.
fn inactive_ids(prim: &Prim) -> HashSet<i64> {
    let mut ids = HashSet::new();
    let listed = |value: Option<Value>| value.map(flatten).unwrap_or_default().into_iter().map(|id| id as i64);
    for site in prim.prim_stack().unwrap_or_default().iter().rev() {
        match opinion(prim.stage(), site, "inactiveIds") {
            Some(Value::Int64ListOp(edit)) => ids = edit.compose_over(&Vec::from_iter(ids)).into_iter().collect(),
            Some(whole) => ids = listed(Some(whole)).collect(),
            None => {}
        }
        for id in listed(opinion(prim.stage(), site, mend_text::REACTIVATED_IDS)) {
            ids.remove(&id);
        }
        for field in mend_text::DEACTIVATED_IDS {
            ids.extend(listed(opinion(prim.stage(), site, field)));
        }
    }
    ids
}

fn is_only_child(prim: &Prim) -> bool {
    let parent = prim.path().parent().map(|path| prim.stage().prim(path));
    parent.is_some_and(|parent| parent.child_names().is_ok_and(|names| names.len() == 1))
}

/// A mesh that is all that its parent holds takes that parent's name, which is the one that the artist gave.
fn name_of(prim: &Prim, is_only_child: bool) -> String {
    let parent = prim.path().parent().filter(|_| is_only_child);
    let named = parent.as_ref().and_then(|parent| parent.name());
    named.filter(|name| !name.is_empty()).or(prim.path().name()).unwrap_or("mesh").to_owned()
}
