use std::sync::LazyLock;

use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::field::{Field, Op};
use kiln_graph::value::{Type, Value};

use crate::choice::choice;
use crate::inputs::any_number;

/// An operation on one or two numbers, as a value and as a field.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    on_values: fn(f64, f64) -> f64,
    on_fields: fn(Field, Field) -> Field,
}

macro_rules! operations {
    ($($id:literal $label:literal $on_values:expr, $on_fields:expr;)*) => {
        pub const OPERATIONS: &[(&str, &str)] = &[$(($id, $label)),*];
        const WORK: &[Operation] = &[$(Operation { on_values: $on_values, on_fields: $on_fields }),*];
    };
}

operations! {
    "add" "Add" |a, b| a + b, |a, b| a + b;
    "subtract" "Subtract" |a, b| a - b, |a, b| a - b;
    "multiply" "Multiply" |a, b| a * b, |a, b| a * b;
    "divide" "Divide" |a, b| a / b, |a, b| a / b;
    "power" "Power" libm::pow, |a, b| a.with(Op::Power, b);
    "minimum" "Minimum" f64::min, |a, b| a.with(Op::Minimum, b);
    "maximum" "Maximum" f64::max, |a, b| a.with(Op::Maximum, b);
    "modulo" "Modulo" f64::rem_euclid, |a, b| a.with(Op::Modulo, b);
    "greater" "Greater than" |a, b| f64::from(a > b), |a, b| b.reaches(a).complement();
    "less" "Less than" |a, b| f64::from(a < b), |a, b| a.reaches(b).complement();
    "equal" "Equal" |a, b| f64::from((a - b).abs() < 1e-6), |a, b| a.equals(&b);
    "absolute" "Absolute" |a, _| a.abs(), |a, _| a.then(Op::Absolute);
    "floor" "Floor" |a, _| a.floor(), |a, _| a.then(Op::Floor);
    "round" "Round" |a, _| a.round(), |a, _| a.then(Op::Round);
    "root" "Square root" |a, _| a.sqrt(), |a, _| a.then(Op::Root);
    "sine" "Sine" |a, _| libm::sin(a), |a, _| a.then(Op::Sine);
    "cosine" "Cosine" |a, _| libm::cos(a), |a, _| a.then(Op::Cosine);
    "tangent" "Tangent" |a, _| libm::tan(a), |a, _| a.then(Op::Tangent);
    "arcsine" "Arcsine" |a, _| libm::asin(a), |a, _| a.then(Op::Arcsine);
    "arccosine" "Arccosine" |a, _| libm::acos(a), |a, _| a.then(Op::Arccosine);
    "atan2" "Arctangent of A ÷ B" |a, b| libm::atan2(a + 0.0, b + 0.0), |a, b| a.with(Op::Arctangent, b);
    "fraction" "Fraction" |a, _| a - a.floor(), |a, _| a.then(Op::Fraction);
    "ceiling" "Ceiling" |a, _| a.ceil(), |a, _| a.ceiling();
    "sign" "Sign" |a, _| f64::from(a > 0.0) - f64::from(a < 0.0), |a, _| a.then(Op::Sign);
    "exp" "Exponential" |a, _| libm::exp(a), |a, _| a.then(Op::Exponential);
    "log" "Natural logarithm" |a, _| libm::log(a), |a, _| a.then(Op::Logarithm);
}

choice! {
    /// The operations on a number and a range, which are listed after the others.
    enum InRange {
        Clamp("clamp", "Clamp"),
        Smoothstep("smoothstep", "Smoothstep"),
    }
}

pub const WITH_TWO: &[&str] = &[
    "add", "subtract", "multiply", "divide", "power", "minimum", "maximum", "modulo", "greater", "less", "equal",
    "atan2",
];

impl Operation {
    pub fn from_id(id: &str) -> Option<Self> {
        OPERATIONS.iter().zip(WORK).find(|((known, _), _)| *known == id).map(|(_, operation)| *operation)
    }

    /// What has no answer, such as a division by zero, gives 0.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        Some((self.on_values)(a, b)).filter(|result| !result.is_nan() && result.abs() < 1e30).unwrap_or(0.0)
    }
}

static ALL: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| [OPERATIONS, InRange::OPTIONS].concat());

pub fn node() -> NodeType {
    let help = "Math on numbers: add, multiply, compare and more. What has no answer, such as 1 ÷ 0, gives 0.";
    let end = |id, label, default| any_number(id, label, default).when("operation", &["clamp", "smoothstep"]).field();
    NodeType::new("value.maths", "Maths", Category::Value, help)
        .input(Input::choice("operation", "Operation", &ALL).help("Comparisons give 1 or 0. Angles are in radians."))
        .input(any_number("a", "A", 0.0).field().help("The first number."))
        .input(any_number("b", "B", 1.0).when("operation", WITH_TWO).field().help("The second number."))
        .input(end("from", "From", 0.0).help("The least result of Clamp, or where Smoothstep gives 0."))
        .input(end("to", "To", 1.0).help("The greatest result of Clamp, or where Smoothstep gives 1."))
        .output("value", "Value", Type::Number, "The result.", value)
        .or_field(field)
}

/// The chosen operation's id.
fn chosen(cx: &mut Context) -> Result<String> {
    let id = cx.text("operation")?;
    if let Some((_, label)) = ALL.iter().find(|(known, _)| *known == id) {
        cx.note((*label).into());
    }
    Ok(id)
}

fn value(cx: &mut Context) -> Result<Value> {
    let id = chosen(cx)?;
    let a = cx.number("a")?;
    if let Some(operation) = Operation::from_id(&id) {
        return Ok(operation.apply(a, cx.number("b")?).into());
    }
    let [from, to] = [cx.number("from")?, cx.number("to")?];
    Ok(Value::Number(match InRange::read(cx, "operation")? {
        InRange::Clamp => a.max(from).min(to),
        InRange::Smoothstep => {
            let share = super::remap::share_between(a, from, to).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }
    }))
}

fn field(cx: &mut Context) -> Result<Field> {
    let id = chosen(cx)?;
    let a = cx.field("a")?;
    if let Some(operation) = Operation::from_id(&id) {
        let b = if WITH_TWO.contains(&id.as_str()) { cx.field("b")? } else { 0.0.into() };
        return Ok((operation.on_fields)(a, b));
    }
    let [from, to] = [cx.field("from")?, cx.field("to")?];
    Ok(match InRange::read(cx, "operation")? {
        InRange::Clamp => a.clamp(from, to),
        InRange::Smoothstep => a.share_between(&from, &to).then(Op::Saturate).eased(),
    })
}
