//! USD's many value types, as plain numbers and text.

use glam::DMat4;
use openusd::sdf::{Path, Value};
use openusd::usd::{Attribute, Prim, Stage, TimeCode};

/// The default value, or else the first time sample.
pub fn value(attribute: &Attribute) -> Option<Value> {
    let first_sample = || attribute.time_samples().ok()??.into_iter().next().map(|(_, value)| value);
    attribute.get::<Value>().ok().flatten().or_else(first_sample)
}

/// Empty where the attribute has no value.
pub fn numbers(prim: &Prim, name: &str) -> Vec<f64> {
    value(&prim.attribute(name)).map(flatten).unwrap_or_default()
}

pub fn numbers_at(prim: &Prim, name: &str, code: f64) -> Vec<f64> {
    prim.attribute(name).get_at::<Value>(TimeCode::new(code)).ok().flatten().map(flatten).unwrap_or_default()
}

/// Each time code with its numbers. A value that never changes has the code `still`.
pub fn samples(prim: &Prim, name: &str, still: f64) -> Vec<(f64, Vec<f64>)> {
    match prim.attribute(name).time_samples().ok().flatten().filter(|samples| !samples.is_empty()) {
        Some(samples) => samples.into_iter().map(|(code, value)| (code, flatten(value))).collect(),
        None => vec![(still, numbers(prim, name))],
    }
}

pub fn texts(prim: &Prim, name: &str) -> Vec<String> {
    value(&prim.attribute(name)).map(strings).unwrap_or_default()
}

pub fn matrices(prim: &Prim, name: &str) -> Vec<DMat4> {
    numbers(prim, name).as_chunks().0.iter().map(DMat4::from_cols_array).collect()
}

pub fn metadata(attribute: &Attribute, key: &str) -> Option<Value> {
    attribute.get_metadata::<Value>(key).ok().flatten()
}

/// What one layer says of a field, for the metadata that the stage has no call for.
pub fn opinion(stage: &Stage, (layer, path): &(String, Path), field: &str) -> Option<Value> {
    Some(stage.layer(layer)?.data().try_field(path, field).ok()??.into_owned())
}

/// Empty for a prim with no type.
pub fn kind_of(prim: &Prim) -> String {
    prim.type_name().ok().flatten().map(|kind| kind.as_str().to_owned()).unwrap_or_default()
}

/// The prim itself, and then each one above it.
pub fn ancestors(prim: &Prim) -> impl Iterator<Item = Prim> {
    let paths = std::iter::successors(Some(prim.path().clone()), Path::parent);
    paths.take_while(|path| !path.is_abs_root()).map(|path| prim.stage().prim(path))
}

pub fn targets(prim: &Prim, name: &str) -> Vec<Path> {
    prim.relationship(name).targets().unwrap_or_default()
}

/// The prim that gives a primvar its value: this one, or the nearest above it that has a constant one.
pub fn owner_of(prim: &Prim, primvar: &str) -> Option<Prim> {
    let owner = ancestors(prim).find(|above| value(&above.attribute(primvar)).is_some())?;
    let spread = metadata(&owner.attribute(primvar), "interpolation").map(strings).unwrap_or_default();
    (owner.path() == prim.path() || spread.iter().all(|spread| spread == "constant")).then_some(owner)
}

/// All components in a row. Quaternions are x, y, z, w.
pub fn flatten(value: Value) -> Vec<f64> {
    macro_rules! cases {
        ($($one:ident $many:ident)|* ; $($vector:ident $vectors:ident $fields:tt)|*) => {
            match value {
                $(Value::$one(x) => vec![f64::from(x)], Value::$many(all) => all.into_iter().map(f64::from).collect(),)*
                $(Value::$vector(v) => cases!(v $fields).to_vec(), Value::$vectors(all) => all.into_iter().flat_map(|v| cases!(v $fields)).collect(),)*
                Value::Int64(x) => vec![x as f64],
                Value::Int64Vec(all) => all.into_iter().map(|x| x as f64).collect(),
                Value::Matrix4d(matrix) => matrix.0.to_vec(),
                Value::Matrix4dVec(all) => all.into_iter().flat_map(|matrix| matrix.0).collect(),
                _ => Vec::new(),
            }
        };
        ($v:ident [$($field:ident)*]) => { [$(f64::from($v.$field)),*] };
    }
    cases!(
        Bool BoolVec | Int IntVec | Uint UintVec | Half HalfVec | Float FloatVec | Double DoubleVec;
        Vec2h Vec2hVec [x y] | Vec2f Vec2fVec [x y] | Vec2d Vec2dVec [x y]
            | Vec3h Vec3hVec [x y z] | Vec3f Vec3fVec [x y z] | Vec3d Vec3dVec [x y z]
            | Vec4h Vec4hVec [x y z w] | Vec4f Vec4fVec [x y z w] | Vec4d Vec4dVec [x y z w]
            | Quath QuathVec [x y z w] | Quatf QuatfVec [x y z w] | Quatd QuatdVec [x y z w]
    )
}

pub fn strings(value: Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text],
        Value::StringVec(texts) => texts,
        Value::Token(token) => vec![token.as_str().to_owned()],
        Value::TokenVec(tokens) => tokens.iter().map(|token| token.as_str().to_owned()).collect(),
        Value::AssetPath(path) => vec![path.asset_path().to_owned()],
        _ => Vec::new(),
    }
}
