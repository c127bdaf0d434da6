//! What fields read of a skin that the game poses: the effect's own, or that of the model which it is attached to.

use kiln_graph::value::field::{Field, Input, Texture};
use kiln_graph::value::layer::{Pose, Space};

use super::functions::{HOST_PLACE, LOGGED_POSE};
use super::logs::Log;

/// A player puts a texture of floats in its place, and finds it by this name.
fn placeholder(name: &'static str) -> Field {
    Texture::from_texels(name, (), [1, 1], |_| [0; 3]).into()
}

/// A position and a normal of the saved pose as the game's animation holds them, or else `otherwise`.
/// To get an earlier pose, rewrite the clock that it reads.
pub fn posed_by_game(saved: [Field; 2], influence: [Field; 2], otherwise: [Field; 2]) -> [Field; 2] {
    let log = [Log::POSES.texture().into(), placeholder("kiln_poses"), Field::lap_time()];
    let call = Field::call(&LOGGED_POSE, [&log[..], &saved, &influence].concat());
    [0, 1].map(|member| otherwise[member].mix(call.member(member), call.member(2)))
}

/// Placeholders for a [`HostPlace`]'s members. After layers are composed, their inputs are rewritten to read the
/// table of birthplaces, and the real members must escape that.
const MEMBERS: [(&str, usize); 5] =
    [("host saved position", 3), ("host saved normal", 3), ("host position", 3), ("host normal", 3), ("has host", 1)];

/// A place on the model that the effect is attached to, some seconds ago.
pub struct HostPlace {
    /// In a layer's space, and in the order of [`MEMBERS`].
    members: [Field; 5],
    uv: Field,
}

impl HostPlace {
    pub fn new(chances: &Field, delay: &Field, space: &Space) -> Self {
        let textures = [placeholder("kiln_host_triangles"), Log::POSES.texture().into(), placeholder("kiln_poses")];
        let call = Field::call(&HOST_PLACE, [&textures[..], &[Field::lap_time() - delay, chances.clone()]].concat());
        let members = [
            space.own_position(&call.member(0)),
            space.own_normal(&call.member(1)),
            space.own_position(&call.member(2)),
            space.own_normal(&call.member(3)),
            call.member(5),
        ];
        Self { members, uv: call.member(4) }
    }

    /// Its pose, or `own` while the effect is not attached. [`Self::read`] completes it.
    pub fn pose(unattached: &Pose) -> Pose {
        let [saved_position, saved_normal, position, normal, has_host] =
            MEMBERS.map(|(name, width)| Field::from(Input::Provided(name, width)));
        Pose {
            saved_position: unattached.saved_position.mix(saved_position, &has_host),
            saved_normal: unattached.saved_normal.mix(saved_normal, &has_host),
            position: unattached.position.mix(position, &has_host),
            normal: unattached.normal.mix(normal, &has_host),
            tangent: unattached.tangent.clone(),
        }
    }

    pub fn read(&self, name: &str) -> Option<Field> {
        MEMBERS.iter().position(|(known, _)| *known == name).map(|member| self.members[member].clone())
    }

    pub fn uv(&self, axis: usize, unattached: &Field) -> Field {
        unattached.mix(self.uv.component(axis), &self.members[4])
    }
}
