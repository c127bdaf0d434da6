//! Finds room for the numbers that each vertex needs: in UV sets, and past those in tables.

use kiln_graph::eval::{Key, Progress};
use kiln_graph::value::Mesh;
use kiln_graph::value::field::{self, Column, Expr, Field, Input, NumberTable, Rate, TABLE_NUMBER};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::{Result, fail};
use rustc_hash::FxHashMap;

/// One number of a column.
#[derive(Clone, Debug)]
pub struct Number {
    pub column: Column,
    pub component: usize,
}

impl Number {
    pub(super) fn key(&self) -> (Key, usize) {
        (self.column.key(), self.component)
    }
}

/// What a UV set holds.
#[derive(Clone, Debug)]
pub struct UvSet {
    pub index: usize,
    pub numbers: Vec<Number>,
}

#[derive(Default)]
pub(super) struct Layout {
    pub sets: Vec<UvSet>,
    /// The set and the axis that hold a number.
    pub places: FxHashMap<(Key, usize), (usize, usize)>,
    /// How to read each number that lies in a table.
    pub spilled: FxHashMap<(Key, usize), Field>,
}

/// Each column that `roots` read, with the components that they read of it.
fn columns_of<'a>(roots: impl IntoIterator<Item = &'a Field>) -> Vec<Vec<Number>> {
    let mut columns: Vec<Vec<Number>> = Vec::new();
    for term in Field::terms(roots) {
        let Expr::Column(column, component) = term.expr() else { continue };
        let number = Number { column: column.clone(), component: *component };
        match columns.iter_mut().find(|known| known[0].column.key() == column.key()) {
            Some(known) => known.push(number),
            None => columns.push(vec![number]),
        }
    }
    for numbers in &mut columns {
        numbers.sort_by_key(|number| number.component);
    }
    columns
}

impl Layout {
    /// `free_sets` are those that can be filled. `compares` looks for the first UV set by its content, not just its name.
    pub fn new(mesh: &Mesh, roots: &[Field], free_sets: &[usize], compares: bool) -> Result<Self> {
        let mut layout = Self::default();
        let mut columns = columns_of(roots);
        if let Some(first_set) = mesh.attribute(&names::uv(0)).filter(|uvs| uvs.width() == 2) {
            let is_first_set = |numbers: &mut Vec<Number>| {
                let column = &numbers[0].column;
                column.key() == Column::of(first_set).key()
                    || compares && column.width() == 2 && column.attribute() == first_set
            };
            for number in columns.extract_if(.., is_first_set).flatten() {
                layout.places.insert(number.key(), (0, number.component));
            }
        }

        let needed = |columns: &[Vec<Number>]| columns.iter().map(Vec::len).sum::<usize>();
        let wanted = needed(&columns);
        for domain in [Domain::Point, Domain::Face, Domain::Corner] {
            if needed(&columns) <= 2 * free_sets.len() {
                break;
            }
            // Pairs are UVs, which need more digits than a table has.
            let is_spilled = |numbers: &mut Vec<Number>| {
                numbers[0].column.domain() == domain && (numbers[0].column.width() != 2 || domain == Domain::Corner)
            };
            let spilled: Vec<Number> = columns.extract_if(.., is_spilled).flatten().collect();
            if !spilled.is_empty() {
                columns.push(vec![layout.spill(mesh, domain, spilled)?]);
            }
        }
        if needed(&columns) > 2 * free_sets.len() {
            fail!(
                "the layers read {wanted} numbers of each vertex, which is too much for the {} free UV sets, even with \
                 a table; use fewer attributes or UV sets",
                free_sets.len()
            );
        }

        let (pairs, others): (Vec<_>, Vec<_>) = columns.into_iter().partition(|numbers| numbers.len() == 2);
        for (&index, numbers) in free_sets.iter().zip([pairs, others].concat().concat().chunks(2)) {
            for (axis, number) in numbers.iter().enumerate() {
                layout.places.insert(number.key(), (index, axis));
            }
            layout.sets.push(UvSet { index, numbers: numbers.to_vec() });
        }
        Ok(layout)
    }

    /// Puts numbers of one domain in a table, and gives the number that names each element's row.
    fn spill(&mut self, mesh: &Mesh, domain: Domain, numbers: Vec<Number>) -> Result<Number> {
        let count = mesh.count(domain);
        NumberTable::check_length(count * numbers.len(), "the attributes that find no room in the UV sets")?;
        let rows = Column::new(("rows", count), domain, 1, move || {
            Attribute::floats(domain, (0..count).map(|row| row as f32).collect())
        });
        let sources: Vec<_> = numbers.iter().map(Number::key).collect();
        let first = Field::from(rows.clone()) * numbers.len() as f32;
        let table = NumberTable::lazy("kiln_attributes", &sources, count * numbers.len(), move |table| {
            for row in 0..count {
                table.extend(numbers.iter().map(|number| number.column.attribute().get(row)[number.component]));
            }
        });
        for (index, key) in sources.into_iter().enumerate() {
            self.spilled.insert(key, table.number(&first + index as f32));
        }
        Ok(Number { column: rows, component: 0 })
    }
}

impl UvSet {
    pub fn attribute(&self, mesh: &Mesh) -> Attribute {
        let first = self.numbers[0].column.domain();
        let domain =
            if self.numbers.iter().all(|number| number.column.domain() == first) { first } else { Domain::Corner };
        let mut pairs = vec![[0.0f32; 2]; mesh.count(domain)];
        for (axis, Number { column, component }) in self.numbers.iter().enumerate() {
            let own = column.attribute();
            let own = if own.domain == domain { own.clone() } else { mesh.on_corners(own) };
            for (element, pair) in pairs.iter_mut().enumerate() {
                pair[axis] = Some(own.get(element)[*component]).filter(|number| number.is_finite()).unwrap_or(0.0);
            }
        }
        Attribute::floats(domain, pairs)
    }
}

/// A call that gives a vertex the same in every frame, as a column; `None` for any other term.
pub(super) fn baked_call(mesh: &Mesh, term: &Field) -> Option<Field> {
    let Expr::Call(function) = term.expr() else { return None };
    let is_costly = function.name != TABLE_NUMBER.name && function.name != crate::library::FILTERED.name;
    if term.rate() != Rate::Baked || function.result.len() > 1 || !is_costly {
        return None;
    }
    let mut domain = Domain::Point;
    for inner in Field::terms([term]) {
        let own = match inner.expr() {
            Expr::Call(function) if function.on_cpu.is_none() => return None,
            Expr::Input(Input::Tangent) => return None,
            Expr::Input(Input::Position | Input::Normal) if mesh.rig.is_some() => return None,
            Expr::Input(Input::Normal) => mesh.attribute(names::NORMAL)?.domain,
            Expr::Column(column, _) => column.domain(),
            _ => Domain::Point,
        };
        if own != Domain::Point {
            domain = Domain::Corner;
        }
    }
    let numbers = field::evaluate(std::slice::from_ref(term), mesh, domain, 0.0, &Progress::default()).ok()?.pop()?;
    let values = kiln_graph::value::mesh::Values::Floats { width: term.width(), data: numbers.into() };
    Some(Column::of(&Attribute { domain, values }).into())
}
