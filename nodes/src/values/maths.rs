use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use crate::inputs::any_number;

macro_rules! operations {
    ($($id:literal $label:literal $work:expr;)*) => {
        pub const OPERATIONS: &[(&str, &str)] = &[$(($id, $label)),*];
        const WORK: &[fn(f64, f64) -> f64] = &[$($work),*];
    };
}

operations! {
    "add" "Add" |a, b| a + b;
    "subtract" "Subtract" |a, b| a - b;
    "multiply" "Multiply" |a, b| a * b;
    "divide" "Divide" |a, b| a / b;
    "power" "Power" libm::pow;
    "minimum" "Minimum" f64::min;
    "maximum" "Maximum" f64::max;
    "modulo" "Modulo" f64::rem_euclid;
    "greater" "Greater than" |a, b| f64::from(a > b);
    "less" "Less than" |a, b| f64::from(a < b);
    "equal" "Equal" |a, b| f64::from((a - b).abs() < 1e-6);
    "absolute" "Absolute" |a, _| a.abs();
    "floor" "Floor" |a, _| a.floor();
    "round" "Round" |a, _| a.round();
    "root" "Square root" |a, _| a.sqrt();
    "sine" "Sine" |a, _| libm::sin(a);
    "cosine" "Cosine" |a, _| libm::cos(a);
}

pub const WITH_TWO: &[&str] =
    &["add", "subtract", "multiply", "divide", "power", "minimum", "maximum", "modulo", "greater", "less", "equal"];

/// An operation by its place in [`OPERATIONS`]. What has no answer, such as a division by zero, gives 0.
pub fn operate(operation: usize, a: f64, b: f64) -> f64 {
    Some(WORK[operation](a, b)).filter(|result| !result.is_nan() && result.abs() < 1e30).unwrap_or(0.0)
}

pub fn node() -> NodeType {
    let help = "Math on two numbers: add, multiply, compare and more. What has no answer, such as 1 ÷ 0, gives 0.";
    NodeType::new("value.maths", "Maths", Category::Value, help)
        .input(
            Input::choice("operation", "Operation", OPERATIONS).help("Comparisons give 1 or 0. Angles are in radians."),
        )
        .input(any_number("a", "A", 0.0).help("The first number."))
        .input(any_number("b", "B", 1.0).when("operation", WITH_TWO).help("The second number."))
        .output("value", "Value", Type::Number, "The result.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let operation = cx.option("operation")?;
    cx.note(OPERATIONS[operation].1.into());
    Ok(operate(operation, cx.number("a")?, cx.number("b")?).into())
}
