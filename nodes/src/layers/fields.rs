//! An artist's fields on a mesh: as a layer, or baked.

use kiln_graph::eval::Context;
use kiln_graph::value::Mesh;
use kiln_graph::value::field::{self, Column, Expr, Field, Input, Meaning, Rewriter, Uniform, World};
use kiln_graph::value::layer::{Fields, Motion, compose};
use kiln_graph::value::mesh::{Attribute, Domain, Values, names};
use kiln_graph::{Result, fail};

use super::FieldEffect;
use crate::geometry::column;

/// The attributes and the bounds that fields read of a mesh, as the mesh is now.
struct Captured {
    attributes: Vec<(String, Attribute)>,
    bounds: [Field; 2],
}

impl Captured {
    fn new<'a>(mesh: &Mesh, fields: impl IntoIterator<Item = &'a Field>) -> Result<Self> {
        let mut attributes = Vec::new();
        let mut bounds = None;
        for term in Field::terms(fields) {
            match term.expr() {
                Expr::Input(Input::Attribute(name, _)) => attributes.push((name.clone(), column::read(mesh, name)?)),
                Expr::Input(Input::Derived(derived)) => {
                    attributes.push((format!(".{}", derived.name()), derived.on(mesh)?))
                }
                Expr::Input(Input::Provided(..)) if !mesh.has_particles() => {
                    fail!("a field reads Particle Info, but the mesh has no particles")
                }
                Expr::Input(Input::Least | Input::Greatest) if bounds.is_none() => bounds = mesh.bounds(),
                _ => {}
            }
        }
        Ok(Self { attributes, bounds: Field::extent(bounds.unwrap_or_default()) })
    }

    /// The same field, which reads only attributes that have been captured.
    fn simplify(&self, term: &Field) -> Option<Field> {
        match term.expr() {
            Expr::Input(Input::Derived(derived)) => {
                Some(Input::Attribute(format!(".{}", derived.name()), derived.width()).into())
            }
            Expr::Input(Input::Least) => Some(self.bounds[0].clone()),
            Expr::Input(Input::Greatest) => Some(self.bounds[1].clone()),
            _ => None,
        }
    }
}

/// The fields of a layer that can come from the graph.
fn artists_fields(fields: &mut Fields) -> Vec<&mut Field> {
    let Fields { motion, color, emission, roughness, metallic, alpha, normal, kept, .. } = fields;
    let mut all = Vec::from_iter([color, emission, roughness, metallic, alpha, normal, kept].into_iter().flatten());
    if let Motion::Stretch { offset, .. } | Motion::Shift { offset } = motion {
        all.push(offset);
    }
    all
}

/// Adds a layer of fields to each companion that `is_covered`. As in a merged mesh, an attribute that one lacks is 0
/// there, and the bounds are those of the mesh itself.
pub fn add_to_companions(
    mesh: &mut Mesh,
    name: &'static str,
    fields: &Fields,
    is_covered: impl Fn(&Mesh) -> bool,
) -> Result<()> {
    if mesh.companions.is_empty() {
        return Ok(());
    }
    let bounds = Field::extent(mesh.bounds().unwrap_or_default());
    for companion in mesh.companions.iter_mut().filter(|companion| is_covered(companion)) {
        let mut fields = fields.clone();
        for field in artists_fields(&mut fields) {
            *field = field.rewritten(|term| match term.expr() {
                Expr::Input(Input::Least) => Some(bounds[0].clone()),
                Expr::Input(Input::Greatest) => Some(bounds[1].clone()),
                Expr::Input(_) if Captured::new(companion, [term]).is_err() => {
                    Some(Field::from(0.0).widened(term.width()))
                }
                _ => None,
            });
        }
        add_fields(companion, name, fields, None)?;
    }
    Ok(())
}

/// Adds a layer of fields, under the label of its node.
pub fn add_fields(mesh: &mut Mesh, name: &'static str, mut fields: Fields, covered: Option<Attribute>) -> Result<()> {
    let attributes = capture(mesh, &mut fields)?;
    super::add(mesh, FieldEffect { name, fields }, attributes, covered)
}

/// Makes an artist's fields ready for a layer, and gives the attributes that it must keep.
pub fn capture(mesh: &Mesh, fields: &mut Fields) -> Result<Vec<(String, Attribute)>> {
    fields.note_scene_use();
    let all = artists_fields(fields);
    let captured = Captured::new(mesh, all.iter().map(|field| &**field))?;
    let mut rewriter = Rewriter::new(|term: &Field| captured.simplify(term));
    for field in all {
        *field = rewriter.apply(field);
    }
    Ok(captured.attributes)
}

/// Where in the world a copy started. A player gives that as a value once the copy has moved.
pub fn home() -> Field {
    Uniform::vector("kiln_home", Meaning::Metres, glam::Vec3::ZERO)
        .mix(World::Origin, Uniform::number("kiln_out_of_step", 1.0))
}

/// An input as a field that each vertex can read.
pub fn vertex_field(cx: &mut Context, id: &str) -> Result<Field> {
    let field = cx.field(id)?;
    check_for_vertices(&field, cx.label(id)?)?;
    Ok(field)
}

/// Refuses a field that has an answer only for a pixel.
pub fn check_for_vertices(field: &Field, label: &str) -> Result<()> {
    if field.depends().pixel {
        fail!("{label} reads the view, the scene, the surface or a bump, which only Set Surface can");
    }
    Ok(())
}

/// A field that reads only positions, normals and columns of `mesh`.
fn bound(field: &Field, mesh: &Mesh) -> Result<Field> {
    let captured = Captured::new(mesh, [field])?;
    let masks = Vec::from_iter(mesh.layers.iter().filter(|layer| layer.effect.gives_health()).cloned());
    let health = compose(mesh, &masks)?.health;
    let simpler = field.rewritten(|term| captured.simplify(term));
    Ok(simpler.rewritten(|term| match term.expr() {
        Expr::Input(Input::Attribute(name, width)) => {
            let (_, attribute) = captured.attributes.iter().find(|(known, _)| known == name)?;
            Some(Field::from(Column::of(attribute)).widened(*width))
        }
        Expr::Input(Input::PlacedPosition | Input::Posed | Input::WorldPosition) => Some(Input::Position.into()),
        Expr::Input(Input::PlacedAxis(axis)) => Some(glam::Vec3::AXES[*axis].into()),
        Expr::Input(Input::PlacedScale | Input::Covered) => Some(1.0.into()),
        Expr::Input(Input::Health) => Some(health.clone()),
        _ => None,
    }))
}

/// The attributes that a field reads, other than the positions.
pub(crate) fn attributes_read<'a>(fields: impl IntoIterator<Item = &'a Field>, mesh: &Mesh) -> Vec<Attribute> {
    let read = |term: &Field| match term.expr() {
        Expr::Column(column, _) => Some(column.attribute().clone()),
        Expr::Input(Input::Normal) => mesh.attribute(names::NORMAL).cloned(),
        Expr::Input(Input::Tangent) => mesh.attribute(names::TANGENT).cloned(),
        _ => None,
    };
    Field::terms(fields).into_iter().filter_map(read).collect()
}

pub(super) fn reads_normals(field: &Field) -> bool {
    Field::terms([field]).iter().any(|term| matches!(term.expr(), Expr::Input(Input::Normal)))
}

/// A field that is ready to be baked on a mesh as its layers leave it now.
pub struct Baking {
    pub field: Field,
    pub mesh: Mesh,
    pub time: f64,
}

impl Baking {
    /// `label` names the input in an error.
    pub fn new(cx: &mut Context, field: &Field, label: &str, mesh: &Mesh) -> Result<Self> {
        check_for_vertices(field, label)?;
        let field = bound(field, mesh)?;
        let is_shape = |term: &&Field| matches!(term.expr(), Expr::Input(Input::Position | Input::Normal));
        let reads_shape = Field::terms([&field]).iter().any(is_shape);
        let mut mesh = if reads_shape { super::pose::posed_in_place(cx, mesh)? } else { mesh.clone() };
        if reads_normals(&field) {
            mesh = mesh.with_normals();
        }
        Ok(Self { time: cx.frozen_time(field.depends()), field, mesh })
    }
}

/// A field, baked on the mesh's points, or on its corners if what it reads differs between them.
pub fn evaluated(cx: &mut Context, field: &Field, label: &str, mesh: &Mesh) -> Result<Attribute> {
    let Baking { field, mesh, time } = Baking::new(cx, field, label, mesh)?;
    let is_on_points = attributes_read([&field], &mesh).iter().all(|attribute| attribute.domain == Domain::Point);
    let domain = if is_on_points { Domain::Point } else { Domain::Corner };
    let numbers = field::evaluate(std::slice::from_ref(&field), &mesh, domain, time, cx.progress())?.pop();
    Ok(Attribute { domain, values: Values::Floats { width: field.width(), data: numbers.unwrap_or_default().into() } })
}

/// The average of a number over each face.
pub fn evaluated_on_faces(cx: &mut Context, field: &Field, label: &str, mesh: &Mesh) -> Result<Vec<f32>> {
    let values = column::moved_to(mesh, &evaluated(cx, field, label, mesh)?, Domain::Face);
    Ok((0..mesh.faces.len()).map(|face| values.get(face).x).collect())
}
