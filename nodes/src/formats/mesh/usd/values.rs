//! USD's many value types, as plain numbers and text.

use openusd::sdf::Value;
use openusd::usd::{Attribute, Prim};

/// The default value, or else the first time sample.
pub fn value(attribute: &Attribute) -> Option<Value> {
    let first_sample = || attribute.time_samples().ok()??.into_iter().next().map(|(_, value)| value);
    attribute.get::<Value>().ok().flatten().or_else(first_sample)
}

/// Empty where the attribute has no value.
pub fn numbers(prim: &Prim, name: &str) -> Vec<f64> {
    value(&prim.attribute(name)).map(flatten).unwrap_or_default()
}

pub fn texts(prim: &Prim, name: &str) -> Vec<String> {
    value(&prim.attribute(name)).map(strings).unwrap_or_default()
}

/// All components in a row. Quaternions are x, y, z, w.
pub fn flatten(value: Value) -> Vec<f64> {
    macro_rules! cases {
        ($($one:ident $many:ident)|* ; $($vector:ident $vectors:ident $fields:tt)|*) => {
            match value {
                $(Value::$one(x) => vec![f64::from(x)], Value::$many(all) => all.into_iter().map(f64::from).collect(),)*
                $(Value::$vector(v) => cases!(v $fields).to_vec(), Value::$vectors(all) => all.into_iter().flat_map(|v| cases!(v $fields)).collect(),)*
                Value::Int64(x) => vec![x as f64],
                Value::Matrix4d(matrix) => matrix.0.to_vec(),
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
