//! What an object's name tells a game engine about it.

/// Unreal's convex hulls, boxes, spheres and capsules.
const HULL_PREFIXES: [&str; 5] = ["ucx_", "ubx_", "usp_", "ucp_", "mcdcx_"];
/// Godot draws none of these. It does draw an object that ends in `-col` or `-convcol`.
const HULL_HINTS: [&str; 4] = ["colonly", "convcolonly", "occonly", "navmesh"];

/// A level of detail, and the name that it shares with its other levels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedLevel {
    pub family: String,
    pub level: usize,
}

/// Godot takes a hint after `-` or `_` at the end of a name, before any number of a copy, or anywhere after `$`.
fn has_hint(name: &str, hint: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '_' | ' '));
    stem.strip_suffix(hint).is_some_and(|rest| rest.ends_with(['-', '_']))
        || name.split('$').skip(1).any(|rest| rest.starts_with(hint))
}

pub fn is_hull(name: &str) -> bool {
    // Maya puts a namespace in front.
    let name = name.rsplit(':').next().unwrap_or(name).to_lowercase();
    HULL_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || HULL_HINTS.iter().any(|hint| has_hint(&name, hint))
}

/// Godot leaves such an object out, with its children.
pub fn is_not_for_import(name: &str) -> bool {
    has_hint(&name.to_lowercase(), "noimp")
}

/// In lower case, without the number that Blender gives a copy.
pub fn family_of(name: &str) -> String {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('.').filter(|(_, copy)| is_number(copy)).map_or(name, |(stem, _)| stem).to_lowercase()
}

/// Finds `LOD1` or `LOD_1` as a word of its own, as in `Rock_LOD1`, `Rock_LOD1.001` and `Oak_LOD1_Leaves`.
/// The family is what comes before it.
pub fn level_of(name: &str) -> Option<NamedLevel> {
    const SEPARATORS: [char; 5] = ['_', '-', '.', ' ', ':'];
    let name = name.to_lowercase();
    name.rmatch_indices("lod").find_map(|(at, word)| {
        let (before, after) = (&name[..at], &name[at + word.len()..]);
        let after = after.strip_prefix('_').unwrap_or(after);
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
        let level = after[..after.len() - rest.len()].parse().ok()?;
        let stands_alone =
            (before.is_empty() || before.ends_with(SEPARATORS)) && (rest.is_empty() || rest.starts_with(SEPARATORS));
        stands_alone.then(|| NamedLevel { family: before.trim_end_matches(SEPARATORS).to_owned(), level })
    })
}
