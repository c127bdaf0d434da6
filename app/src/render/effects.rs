//! Turns a mesh's effect records into what the surface shader reads.

use anyhow::Result;
use kiln_graph::value::effect::{Displace, Lava};
use kiln_graph::value::mesh::Placement;
use kiln_graph::value::{BufferId, Image};
use kiln_nodes::tree::{Pose, branch_table};
use wgpu::BindingResource::TextureView;

use super::Shot;
use super::gpu::{self, Gpu, binding, view_of};
use super::images::{Access, Images};
use super::melts::{Melts, Pass};
use super::model::Model;
use super::post::Post;
use super::resident::Resident;

/// Which effects a pipeline is compiled with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EffectSet {
    pub lava: bool,
    pub visibility: bool,
    pub bend: bool,
    pub displace: bool,
}

impl EffectSet {
    pub fn switches(self) -> impl Iterator<Item = (&'static str, bool)> {
        [("LAVA", self.lava), ("VISIBILITY", self.visibility), ("BEND", self.bend), ("DISPLACE", self.displace)]
            .into_iter()
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Marks {
    lit_parts: [u32; 2],
    lit_branches: [u32; 2],
    paint: u32,
    padding: [u32; 3],
}

pub struct BoundEffects {
    pub set: EffectSet,
    pub group: wgpu::BindGroup,
}

pub struct Effects {
    pub layout: wgpu::BindGroupLayout,
    pub melts: Melts,
    branch_tables: Resident<Option<BufferId>, wgpu::Buffer>,
    /// Bound where an effect is absent.
    blank: wgpu::TextureView,
}

impl Effects {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = gpu.layout(&[
            binding::UNIFORM,
            binding::FILTERED,
            binding::UNIFORM,
            binding::LOADED,
            binding::UNIFORM,
            binding::STORAGE,
            binding::UNIFORM,
            binding::LOADED,
            binding::FILTERED,
        ]);
        Self {
            layout,
            melts: Melts::new(gpu),
            branch_tables: Resident::default(),
            blank: view_of(&gpu.texture([1, 1], gpu::DISPLAY, 1, 1)),
        }
    }

    pub fn trim(&mut self) {
        self.melts.trim();
        self.branch_tables.trim();
    }

    pub fn bind(
        &mut self,
        gpu: &Gpu,
        post: &mut Post,
        images: &mut Images,
        model: &Model,
        shot: &Shot,
    ) -> Result<BoundEffects> {
        let (effects, time) = (&model.mesh.effects, shot.time);
        let lava_look = gpu.uniform(&effects.lava.as_ref().map(|lava| lava_look(lava, time)).unwrap_or_default());
        let lava_field = match &effects.lava {
            Some(Lava { melt, look, .. }) => view_of(&self.melts.draw(
                gpu,
                post,
                melt,
                time,
                Pass::Fields { warning_seconds: look.warning_seconds },
            )?),
            None => self.blank.clone(),
        };
        let marks = gpu.uniform(&Marks {
            lit_parts: shot.lit_parts,
            lit_branches: shot.lit_branches,
            paint: shot.paint as u32,
            padding: [0; 3],
        });
        let table = effects
            .visibility
            .as_ref()
            .map_or_else(|| self.blank.clone(), |mask| images.view(gpu, post, &mask.table, Access::Exact));
        let hierarchy = model.mesh.hierarchy.as_ref().filter(|_| model.geometry.branches.is_some());
        let bend = effects.bend.as_ref().filter(|_| hierarchy.is_some() && !shot.still);
        let motion = gpu.uniform(&bend.map(|bend| Pose::uniform(bend, time)).unwrap_or_default());
        let branches = self.branch_tables.get_or(hierarchy.map(|hierarchy| hierarchy.branches.id()), || {
            gpu.buffer(&hierarchy.map_or_else(|| vec![Default::default()], branch_table), wgpu::BufferUsages::STORAGE)
        });
        let displace = effects.displace.as_ref();
        let displacement =
            gpu.uniform(&displace.map(|displace| displace_uniform(displace, model.mesh.placement)).unwrap_or_default());
        let maps = [
            (displace.map(|own| &own.map), Access::Exact),
            (displace.and_then(|own| own.normal_map.as_ref()), Access::Filtered),
        ];
        let [offsets, normals] =
            maps.map(|(map, access)| map.map_or_else(|| self.blank.clone(), |map| images.view(gpu, post, map, access)));
        let group = gpu.bind(
            &self.layout,
            &[
                lava_look.as_entire_binding(),
                TextureView(&lava_field),
                marks.as_entire_binding(),
                TextureView(&table),
                motion.as_entire_binding(),
                branches.as_entire_binding(),
                displacement.as_entire_binding(),
                TextureView(&offsets),
                TextureView(&normals),
            ],
        );
        Ok(BoundEffects {
            set: EffectSet {
                lava: effects.lava.is_some(),
                visibility: effects.visibility.is_some(),
                bend: bend.is_some(),
                displace: displace.is_some(),
            },
            group,
        })
    }
}

fn lava_look(Lava { melt, look, .. }: &Lava, time: f64) -> kiln_shaders::lava::Look {
    kiln_shaders::lava::Look {
        rock_color: look.rock_color.into(),
        glow: look.glow,
        stone_color: look.stone_color.into(),
        plates: look.plates,
        lava_color: look.lava_color.into(),
        // Wrapped, since noise falls apart far from the origin.
        drift: (melt.seconds(time) * f64::from(look.flow) % 10_000.0) as f32,
        crust: look.crust,
        depth: look.depth,
        padding: [0.0; 2],
    }
}

fn displace_uniform(displace: &Displace, placement: Placement) -> kiln_shaders::displace::Displace {
    let padded = |matrix: glam::Mat3| matrix.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]);
    let tiles = |map: &Image| [map.udim.columns() as f32, map.udim.rows() as f32];
    kiln_shaders::displace::Displace {
        placement: padded(placement.linear),
        undo: padded(placement.inverse()),
        tiles: tiles(&displace.map),
        normal_tiles: displace.normal_map.as_ref().map_or([0.0; 2], tiles),
        scale: displace.scale,
        bias: displace.bias,
        blend: displace.blend,
        space: displace.space as u32,
    }
}
