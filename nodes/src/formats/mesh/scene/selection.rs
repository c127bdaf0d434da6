//! Chooses among hidden objects, collision hulls and levels of detail, alike for every format.

use std::collections::{BTreeSet, HashMap};

use kiln_graph::eval::files::Sources;
use kiln_graph::{Result, fail};

use super::naming::{self, NamedLevel};
use crate::choice::choice;
use crate::formats::listed;

choice! {
    pub enum Keep {
        LeaveOut("leave_out", "Leave out"),
        Too("keep", "Keep"),
        Only("only", "Only these"),
    }
}

impl Keep {
    fn admits(self, is_of_the_kind: bool) -> bool {
        match self {
            Self::LeaveOut => !is_of_the_kind,
            Self::Too => true,
            Self::Only => is_of_the_kind,
        }
    }
}

/// Which objects of a file are read. The default is what its author's tool shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub hidden: Keep,
    pub hulls: Keep,
    /// The level of detail, from 0 for the finest. An object with fewer gives its coarsest. `None` keeps them all.
    pub level: Option<usize>,
    /// Otherwise the mesh is still, in its saved pose.
    pub keeps_rig: bool,
}

impl Default for Selection {
    fn default() -> Self {
        Self { hidden: Keep::LeaveOut, hulls: Keep::LeaveOut, level: Some(0), keeps_rig: true }
    }
}

/// What a node of a scene is, by its own marks and by those of its ancestors.
#[derive(Clone, Debug, Default)]
pub struct Standing {
    pub is_hidden: bool,
    is_hull: bool,
    /// From the names along its path.
    named_levels: Vec<NamedLevel>,
    /// Under a group that lists its levels, which outranks any name: whether it is in the chosen one.
    is_in_listed_level: Option<bool>,
}

impl Standing {
    /// Adds what a node's name says.
    pub fn named(&self, name: &str) -> Self {
        let mut standing = self.clone();
        standing.is_hidden |= naming::is_not_for_import(name);
        standing.is_hull |= naming::is_hull(name);
        if let Some(level) = naming::level_of(name) {
            standing.named_levels.retain(|outer| outer.family != level.family);
            standing.named_levels.push(level);
        }
        standing
    }

    /// For the children of a node that is a mesh itself. Those of a hull are objects of their own.
    pub fn below_a_mesh(&self, parent: &Self) -> Self {
        Self { is_hull: parent.is_hull, ..self.clone() }
    }

    /// For one of the `count` levels that a group lists.
    pub fn at_level(&self, level: usize, count: usize, selection: &Selection) -> Self {
        let is_chosen = selection.level.is_none_or(|wanted| level == wanted.min(count - 1));
        Self { is_in_listed_level: Some(is_chosen && self.is_in_listed_level != Some(false)), ..self.clone() }
    }

    fn goes_by_name(&self) -> bool {
        !self.is_hull && self.is_in_listed_level.is_none()
    }
}

/// A mesh of a file, with what its reader needs to read it.
pub struct Object<T> {
    pub name: String,
    pub standing: Standing,
    pub source: T,
}

impl Selection {
    /// Keeps the chosen objects in their order, and names the others in warnings.
    pub fn choose<T>(&self, objects: Vec<Object<T>>, sources: &mut dyn Sources) -> Result<Vec<Object<T>>> {
        let mut hulls = self.hulls;
        if hulls == Keep::LeaveOut && !objects.is_empty() && objects.iter().all(|object| object.standing.is_hull) {
            sources.warn("the file holds only collision hulls, so they are kept".into());
            hulls = Keep::Too;
        }
        let families = Families::of(&objects, self.level);
        // Authors hide their hulls, and the levels that they are not looking at. Whoever asks for those wants them.
        let is_shown = |object: &Object<T>| {
            let is_put_aside = object.standing.is_hull || families.is_hidden_in_turn(object);
            self.hidden.admits(object.standing.is_hidden) || object.standing.is_hidden && is_put_aside
        };

        let [mut hidden_names, mut hull_names, mut level_names] = <[Vec<String>; 3]>::default();
        let (count, mut chosen) = (objects.len(), Vec::new());
        for object in objects {
            if !hulls.admits(object.standing.is_hull) {
                hull_names.extend(object.standing.is_hull.then_some(object.name));
            } else if !families.is_at_chosen_level(&object) {
                level_names.push(object.name);
            } else if !is_shown(&object) {
                hidden_names.extend(object.standing.is_hidden.then_some(object.name));
            } else {
                chosen.push(object);
            }
        }
        if chosen.is_empty() && count > 0 {
            match (self.hidden, hulls) {
                (_, Keep::Only) => fail!("it has no collision hulls"),
                (Keep::Only, _) => fail!("it has no hidden objects"),
                _ => fail!("all that it would show is hidden; set Hidden objects to Keep to read it"),
            }
        }
        for (names, kind) in
            [(hidden_names, "hidden objects"), (hull_names, "collision hulls"), (level_names, "other LODs")]
        {
            if !names.is_empty() {
                sources.warn(format!("{kind} are left out, unless Mesh Source keeps them: {}", listed(&names)));
            }
        }
        Ok(chosen)
    }
}

/// The levels that names give, gathered by what the names share.
struct Families {
    wanted: Option<usize>,
    levels: HashMap<String, BTreeSet<usize>>,
    /// For each family, the levels that the author's tool shows anything of.
    shown: HashMap<String, BTreeSet<usize>>,
    /// The levels of objects such as `Billboard_LOD3`, which have no other level and stand in for all the rest.
    stand_ins: BTreeSet<usize>,
}

impl Families {
    fn of<T>(objects: &[Object<T>], wanted: Option<usize>) -> Self {
        let mut families = Self { wanted, levels: HashMap::new(), shown: HashMap::new(), stand_ins: BTreeSet::new() };
        for object in objects.iter().filter(|object| object.standing.goes_by_name()) {
            for named in &object.standing.named_levels {
                families.levels.entry(named.family.clone()).or_default();
            }
        }
        for object in objects {
            for named in families.levels_of(object) {
                if !object.standing.is_hidden {
                    families.shown.entry(named.family.clone()).or_default().insert(named.level);
                }
                families.levels.entry(named.family).or_default().insert(named.level);
            }
        }
        let (lone, several): (Vec<_>, Vec<_>) = families.levels.values().partition(|levels| levels.len() == 1);
        let taken: BTreeSet<&usize> = several.into_iter().flatten().collect();
        let finest = families.levels.values().flatten().min();
        let stand_ins = lone.into_iter().flatten().filter(|level| Some(*level) != finest && !taken.contains(level));
        // Where nothing has several levels, the objects are unrelated and each is all that there is of it.
        families.stand_ins = stand_ins.filter(|_| !taken.is_empty()).copied().collect();
        families
    }

    fn levels_of<T>(&self, object: &Object<T>) -> Vec<NamedLevel> {
        if !object.standing.goes_by_name() || self.levels.is_empty() {
            return Vec::new();
        }
        if !object.standing.named_levels.is_empty() {
            return object.standing.named_levels.clone();
        }
        // Beside `Rock_LOD1`, plain `Rock` is level 0.
        let family = naming::family_of(&object.name);
        Vec::from_iter(self.levels.contains_key(&family).then_some(NamedLevel { family, level: 0 }))
    }

    fn is_at_chosen_level<T>(&self, object: &Object<T>) -> bool {
        let Some(wanted) = self.wanted else { return true };
        let stand_in = self.stand_ins.range(..=wanted).next_back();
        let is_chosen = |named: &NamedLevel| {
            if self.stand_ins.contains(&named.level) {
                return stand_in == Some(&named.level);
            }
            let levels = &self.levels[&named.family];
            levels.range(..=wanted).next_back().or(levels.first()) == Some(&named.level)
                && stand_in < Some(&named.level)
        };
        object.standing.is_in_listed_level != Some(false) && self.levels_of(object).iter().all(is_chosen)
    }

    /// Whether it is in a hidden level of an object that shows another.
    fn is_hidden_in_turn<T>(&self, object: &Object<T>) -> bool {
        let is_put_aside =
            |named: &NamedLevel| self.shown.get(&named.family).is_some_and(|shown| !shown.contains(&named.level));
        self.levels_of(object).iter().any(is_put_aside)
    }
}
