use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::value::{Type, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pour {
    pub time: f64,
    pub uv: [f64; 2],
    /// In widths of the arena.
    pub size: f64,
}

impl Pour {
    /// The first step at or after its time.
    pub fn step(&self, step_seconds: f64) -> u32 {
        (self.time / step_seconds - 1e-9).ceil().min(1e9) as u32
    }

    /// The texels whose centres lie within its radius, and always the one under its centre.
    pub fn texels(&self, width: usize, height: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let ([x, y], radius) =
            ([self.uv[0] * width as f64, self.uv[1] * height as f64], self.size.max(0.0) * width as f64);
        let span = |centre: f64, size: usize| (centre - radius) as usize..((centre + radius + 1.0) as usize).min(size);
        let (columns, rows) = (span(x, width), span(y, height));
        rows.flat_map(move |row| columns.clone().map(move |column| (column, row))).filter(move |&(column, row)| {
            let (across, down) = (column as f64 + 0.5 - x, row as f64 + 0.5 - y);
            across * across + down * down <= radius * radius || (x.floor(), y.floor()) == (column as f64, row as f64)
        })
    }
}

pub(super) fn pours_input() -> Input {
    Input::table("pours", "Pours", Table::Pours).fixed()
}

pub fn node() -> NodeType {
    let place = |id, label| Input::number(id, label, 0.5, 0.0..=1.0).fixed();
    NodeType::new(
        "lava.pour",
        "Pour",
        Category::Lava,
        "Starts new lava at a place and a time. Wire it to Lava Sim's Pours.",
    )
    .input(place("x", "X").help("From the arena's left."))
    .input(place("y", "Y").help("From the arena's top."))
    .input(Input::number("size", "Radius", 0.03, 0.0..=2.0).slider(0.0..=0.25).fixed().help("In widths of the arena."))
    .input(
        Input::number("time", "Time", 1.0, 0.0..=1e6)
            .slider(0.0..=30.0)
            .unit("s")
            .fixed()
            .help("When the ground there turns to lava."),
    )
    .input(pours_input().help("Further pours, from another Pour or from clicks in the viewport."))
    .output("pours", "Pours", Type::Data, "All of them.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut pours: Vec<Pour> = cx.parsed("pours")?;
    pours.push(Pour { time: cx.number("time")?, uv: [cx.number("x")?, cx.number("y")?], size: cx.number("size")? });
    Ok(serde_json::json!(pours).into())
}
