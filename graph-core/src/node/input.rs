//! The declaration of one input, and the checking of the values that are typed into it or saved for it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;
use serde_json::json;

use crate::value::{Json, Type, Value};
use crate::{Error, Result, fail};

#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    /// What the node accepts.
    pub hard: RangeInclusive<f64>,
    /// What its slider spans.
    pub soft: RangeInclusive<f64>,
    pub whole: bool,
}

/// The kinds of table that an input can hold. Each has its own editor, and most have a tool in the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// From part names to numbers from 0 to 1. The other kinds are lists.
    Health,
    Damage,
    Hits,
    Bursts,
    HierarchyEdits,
    Creases,
    Pours,
    Strokes,
    Curve,
    Ramp,
}

/// What a text input names in the node's mesh. The editor lists the choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Attribute,
    /// The attribute that the node writes, which the viewport shows in colour.
    Result,
    Material,
    Part,
    Bone,
    /// Of the mesh that the node gives.
    Clip,
}

/// The gizmo that a vector input has in the viewport. Those that name an input stand at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Point,
    Direction(Option<&'static str>),
    Rotation(&'static str),
    Scale(&'static str),
}

#[derive(Clone, Debug)]
pub enum Kind {
    Number(Range),
    Switch,
    Vector,
    Color,
    Text,
    /// One of several options, each an id and a label.
    Choice(&'static [(&'static str, &'static str)]),
    /// A file to read, with its usual extensions. Projects save it relative to themselves.
    Path(&'static [&'static str]),
    Table(Table),
    /// A value that only a wire can give.
    Wire(Type),
}

/// How far an input follows what is wired into it, in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varying {
    /// It is read once, as the graph is evaluated.
    Never,
    /// It follows time, keyframes and Game Values.
    OverTime,
    /// It takes any field.
    OverMesh,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub id: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub unit: &'static str,
    pub kind: Kind,
    /// `Null` where only a wire can give a value.
    pub default: Json,
    /// What a node that is added in the editor has in place of the default.
    pub starting: Option<Json>,
    /// The node does without it while it is neither wired nor set.
    pub optional: bool,
    /// While the choice of this id has this value, the node asks whether it is set, so that is edited as for `optional`.
    pub optional_when: Option<(&'static str, &'static str)>,
    /// It takes any number of wires.
    pub many: bool,
    /// It feeds a slow solve, so it must not change with time.
    pub fixed: bool,
    pub varying: Varying,
    /// A field that is wired into it stays a number or a vector, whichever it is.
    pub keeps_width: bool,
    pub names: Option<Names>,
    pub handle: Option<Handle>,
    /// It matters only while the choice of this id has one of these values, and the inspector hides it otherwise.
    pub condition: Option<(&'static str, &'static [&'static str])>,
}

/// Beyond this, 32-bit geometry means nothing, and products of coordinates overflow.
const LARGEST: f64 = 1e9;

impl Input {
    fn new(id: &'static str, label: &'static str, kind: Kind, default: Json) -> Self {
        Self {
            id,
            label,
            help: "",
            unit: "",
            kind,
            default,
            starting: None,
            optional: false,
            optional_when: None,
            many: false,
            fixed: false,
            varying: Varying::Never,
            keeps_width: false,
            names: None,
            handle: None,
            condition: None,
        }
    }

    pub fn number(id: &'static str, label: &'static str, default: f64, range: RangeInclusive<f64>) -> Self {
        Self::new(id, label, Kind::Number(Range { hard: range.clone(), soft: range, whole: false }), json!(default))
    }

    pub fn whole(id: &'static str, label: &'static str, default: i64, range: RangeInclusive<i64>) -> Self {
        let range = *range.start() as f64..=*range.end() as f64;
        Self::new(id, label, Kind::Number(Range { hard: range.clone(), soft: range, whole: true }), json!(default))
    }

    pub fn switch(id: &'static str, label: &'static str, default: bool) -> Self {
        Self::new(id, label, Kind::Switch, json!(default))
    }

    pub fn vector(id: &'static str, label: &'static str, default: [f64; 3]) -> Self {
        Self::new(id, label, Kind::Vector, json!(default))
    }

    /// The default is linear RGB.
    pub fn color(id: &'static str, label: &'static str, default: Vec3) -> Self {
        Self::new(id, label, Kind::Color, json!(default.to_array().map(|c| (f64::from(c) * 1e4).round() / 1e4)))
    }

    pub fn text(id: &'static str, label: &'static str, default: &str) -> Self {
        Self::new(id, label, Kind::Text, json!(default))
    }

    /// The first option is the default.
    pub fn choice(id: &'static str, label: &'static str, options: &'static [(&'static str, &'static str)]) -> Self {
        Self::new(id, label, Kind::Choice(options), json!(options[0].0))
    }

    pub fn path(id: &'static str, label: &'static str, extensions: &'static [&'static str]) -> Self {
        Self::new(id, label, Kind::Path(extensions), json!(""))
    }

    pub fn table(id: &'static str, label: &'static str, table: Table) -> Self {
        Self::new(id, label, Kind::Table(table), if table == Table::Health { json!({}) } else { json!([]) })
    }

    pub fn wire(id: &'static str, label: &'static str, ty: Type) -> Self {
        Self::new(id, label, Kind::Wire(ty), Json::Null)
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub fn optional_when(self, choice: &'static str, option: &'static str) -> Self {
        Self { optional_when: Some((choice, option)), ..self }
    }

    pub fn many(self) -> Self {
        Self { many: true, ..self }
    }

    pub fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }

    /// The node reads it with `Context::field`.
    pub fn field(self) -> Self {
        Self { varying: Varying::OverMesh, ..self }
    }

    pub fn field_of_any_width(self) -> Self {
        Self { keeps_width: true, ..self.field() }
    }

    /// The node reads it with `Context::live`.
    pub fn live(self) -> Self {
        Self { varying: Varying::OverTime, ..self }
    }

    /// Whether a wire of this type fits. Among fields, numbers, vectors and colours turn into each other.
    pub fn takes(&self, ty: Type) -> bool {
        ty == self.ty() || self.varying == Varying::OverMesh && ty.is_numeric() && self.ty().is_numeric()
    }

    pub fn naming(self, names: Names) -> Self {
        Self { names: Some(names), ..self }
    }

    pub fn handle(self, handle: Handle) -> Self {
        Self { handle: Some(handle), ..self }
    }

    pub fn when(self, choice: &'static str, options: &'static [&'static str]) -> Self {
        Self { condition: Some((choice, options)), ..self }
    }

    pub fn starting_as(self, default: Json) -> Self {
        Self { default, ..self }
    }

    /// For a value that suits new work better than the default, which saved projects rely on.
    pub fn new_nodes_have(self, value: Json) -> Self {
        Self { starting: Some(value), ..self }
    }

    /// What a new node has, and Reset gives.
    pub fn usual(&self) -> &Json {
        self.starting.as_ref().unwrap_or(&self.default)
    }

    pub fn can_be_animated(&self) -> bool {
        !self.fixed && matches!(self.kind, Kind::Number(_) | Kind::Vector | Kind::Color)
    }

    pub fn slider(mut self, soft: RangeInclusive<f64>) -> Self {
        if let Kind::Number(range) = &mut self.kind {
            range.soft = soft;
        }
        self
    }

    pub fn ty(&self) -> Type {
        match self.kind {
            Kind::Number(_) => Type::Number,
            Kind::Switch => Type::Switch,
            Kind::Vector => Type::Vector,
            Kind::Color => Type::Color,
            Kind::Text | Kind::Choice(_) | Kind::Path(_) => Type::Text,
            Kind::Table(_) => Type::Data,
            Kind::Wire(ty) => ty,
        }
    }

    /// Whether it holds a value of its own while it has no wire.
    pub fn has_value(&self) -> bool {
        !matches!(self.kind, Kind::Wire(_))
    }

    /// The values that it takes, in a few words.
    pub fn accepts(&self) -> String {
        let values = match &self.kind {
            Kind::Number(range) => {
                format!("{} to {} {}", range.hard.start(), range.hard.end(), self.unit).trim().to_owned()
            }
            Kind::Choice(options) => options.iter().map(|(id, _)| format!("`{id}`")).collect::<Vec<_>>().join(", "),
            Kind::Path(_) => "file".to_owned(),
            _ => self.ty().name().to_owned(),
        };
        match self.varying {
            Varying::Never => values,
            Varying::OverTime => format!("{values}, live"),
            Varying::OverMesh => format!("{values}, field"),
        }
    }

    /// Checks a saved or typed value.
    pub fn read(&self, json: &Json) -> Result<Value> {
        let wrong = |wanted: &str| Error::Failed(format!("{} is not {wanted}", shortened(json)));
        let triple = || -> Option<Vec3> {
            let items = json.as_array()?.iter().map(|item| item.as_f64().filter(|x| x.abs() <= LARGEST));
            let items: [f64; 3] = items.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            Some(Vec3::from_array(items.map(|x| x as f32)))
        };
        Ok(match &self.kind {
            Kind::Number(_) if self.keeps_width && json.is_array() => {
                Value::Vector(triple().ok_or_else(|| wrong("three numbers"))?)
            }
            Kind::Number(range) => {
                let number = json.as_f64().ok_or_else(|| wrong("a number"))?;
                if range.whole && number.fract() != 0.0 {
                    return Err(wrong("a whole number"));
                }
                if !range.hard.contains(&number) {
                    fail!("{number} is outside {} to {}", range.hard.start(), range.hard.end());
                }
                Value::Number(number)
            }
            Kind::Switch => Value::Switch(json.as_bool().ok_or_else(|| wrong("true or false"))?),
            Kind::Vector => Value::Vector(triple().ok_or_else(|| wrong("three numbers x,y,z within a billion"))?),
            Kind::Color => Value::Color(triple().ok_or_else(|| wrong("three numbers r,g,b"))?.max(Vec3::ZERO)),
            Kind::Text | Kind::Path(_) => Value::Text(json.as_str().ok_or_else(|| wrong("text"))?.to_owned()),
            Kind::Choice(options) => match options.iter().find(|(id, _)| json == id) {
                Some((id, _)) => Value::Text((*id).to_owned()),
                None => {
                    let ids: Vec<&str> = options.iter().map(|(id, _)| *id).collect();
                    return Err(wrong(&format!("one of {}", ids.join(", "))));
                }
            },
            Kind::Table(Table::Health) if !json.is_object() => {
                return Err(wrong("a JSON object such as {\"door\": 0.5}"));
            }
            Kind::Table(table) if *table != Table::Health && !json.is_array() => return Err(wrong("a JSON list")),
            Kind::Table(_) => Value::Data(Arc::new(json.clone())),
            Kind::Wire(_) => fail!("it takes only a wire"),
        })
    }

    /// Checks a value in its command-line form, and gives its saved form.
    pub fn parse(&self, text: &str) -> Result<Json> {
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|x| x.is_finite());
        let parsed = match &self.kind {
            Kind::Number(_) => number(text).map(Json::from),
            Kind::Switch => text.trim().to_lowercase().parse::<bool>().ok().map(Json::from),
            Kind::Vector | Kind::Color => text.split(',').map(number).collect::<Option<Vec<_>>>().map(Json::from),
            Kind::Table(_) => {
                Some(serde_json::from_str(text).map_err(|error| Error::from_cause(error).at("not JSON"))?)
            }
            Kind::Path(_) if !text.is_empty() => {
                Some(json!(std::path::absolute(text).map_err(Error::from_cause)?.to_string_lossy()))
            }
            _ => None,
        };
        let json = parsed.unwrap_or_else(|| json!(text));
        self.read(&json)?;
        Ok(json)
    }

    /// Fits a value that came along a wire or from keyframes. Numbers are clamped, not refused.
    pub fn admit(&self, value: Value) -> Result<Value> {
        let value = match (self.ty(), value) {
            (Type::Number, Value::Vector(triple) | Value::Color(triple)) if self.takes(Type::Vector) => {
                Value::Number(triple.as_dvec3().element_sum() / 3.0)
            }
            (Type::Vector, Value::Color(rgb)) if self.takes(Type::Color) => Value::Vector(rgb),
            (Type::Vector | Type::Color, Value::Number(number)) if self.takes(Type::Number) => {
                Value::Vector(Vec3::splat(number as f32))
            }
            (_, value) => value,
        };
        match (&self.kind, value) {
            (_, Value::Number(number)) if !number.is_finite() => fail!("{number} is not a number"),
            (Kind::Number(range), Value::Number(number)) => {
                let number = if range.whole { number.round() } else { number };
                Ok(Value::Number(number.clamp(*range.hard.start(), *range.hard.end())))
            }
            (Kind::Choice(_), Value::Text(text)) => self.read(&json!(text)),
            (Kind::Color, Value::Vector(rgb) | Value::Color(rgb)) => self.read(&json!(rgb.to_array())),
            (Kind::Vector, Value::Vector(vector)) => self.read(&json!(vector.to_array())),
            (_, value) if value.ty() == self.ty() => Ok(value),
            (_, value) => fail!("it takes {}, not {}", self.ty().name(), value.ty().name()),
        }
    }
}

fn shortened(json: &Json) -> String {
    let text = json.to_string();
    text.char_indices().nth(60).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
