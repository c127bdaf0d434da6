use kiln_graph::Result;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, MAX_NUMBER, Op};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::inputs::any_number;

pub fn node() -> NodeType {
    let straight = json!([{"x": 0.0, "y": 0.0}, {"x": 1.0, "y": 1.0}]);
    NodeType::new("value.curve", "Curve", Category::Value, "Reshapes a number from 0 to 1 by a curve that you draw.")
        .input(any_number("value", "Value", 0.5).field().help("Where to read the curve. It is level beyond its ends."))
        .input(
            Input::table("points", "Curve", Table::Curve)
                .starting_as(straight)
                .help("Points that the curve passes through. It overshoots only where their handles are turned."),
        )
        .output("value", "Value", Type::Number, "The curve's height there.", |cx| {
            Ok(Curve::new(cx.parsed("points")?).at(cx.number("value")?).into())
        })
        .or_field(|cx| Curve::new(cx.parsed("points")?).field(cx.field("value")?))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    pub x: f64,
    pub y: f64,
    /// Where its handles have been turned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slope: Option<f64>,
}

/// A cubic Hermite spline whose slopes are harmonic means unless they are given, which keeps it monotone between points.
pub struct Curve(Vec<CurvePoint>);

impl Curve {
    pub fn new(mut points: Vec<CurvePoint>) -> Self {
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        points.dedup_by(|a, b| a.x - b.x < 1e-9);
        Self(points)
    }

    /// With no points, `x` itself.
    pub fn at(&self, x: f64) -> f64 {
        let (points, next) = (&self.0, self.0.partition_point(|point| point.x <= x));
        if next == 0 || next == points.len() {
            return points.get(next.saturating_sub(1)).map_or(x, |end| end.y);
        }
        let (from, to) = (points[next - 1], points[next]);
        let (width, t) = (to.x - from.x, (x - from.x) / (to.x - from.x));
        from.y
            + (to.y - from.y) * t * t * (3.0 - 2.0 * t)
            + width * t * (1.0 - t) * (self.slope(next - 1) * (1.0 - t) - self.slope(next) * t)
    }

    /// That at the point nearest to `x`.
    pub fn slope_near(&self, x: f64) -> f64 {
        let away = |point: &usize| (self.0[*point].x - x).abs();
        let nearest = (0..self.0.len()).min_by(|a, b| away(a).total_cmp(&away(b)));
        nearest.filter(|_| self.0.len() > 1).map_or(0.0, |point| self.slope(point))
    }

    fn slope(&self, point: usize) -> f64 {
        let points = &self.0;
        if let Some(slope) = points[point].slope {
            return slope.clamp(-1e6, 1e6);
        }
        let secant = |first: usize| (points[first + 1].y - points[first].y) / (points[first + 1].x - points[first].x);
        let (before, after) = (secant(point.saturating_sub(1)), secant(point.min(points.len() - 2)));
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    }

    /// The same curve as a sum, to which each stretch adds its rise as far as `x` has come along it.
    fn field(&self, x: Field) -> Result<Field> {
        super::check_count(self.0.len(), "points")?;
        let number = |number: f64| {
            Field::number(if number.is_nan() { 0.0 } else { (number as f32).clamp(-MAX_NUMBER, MAX_NUMBER) })
        };
        let Some(first) = self.0.first() else { return Ok(x) };
        let mut sum = number(first.y);
        for (index, (from, to)) in self.0.iter().zip(&self.0[1..]).enumerate() {
            let (width, rise) = (to.x - from.x, to.y - from.y);
            let [leaving, arriving] = [index, index + 1].map(|point| width * self.slope(point));
            let t = ((&x - number(from.x)) * number(width.recip())).then(Op::Saturate);
            let cubic = &t * number(leaving + arriving - 2.0 * rise) + number(3.0 * rise - 2.0 * leaving - arriving);
            sum = sum + (cubic * &t + number(leaving)) * t;
        }
        Ok(sum)
    }
}
