//! The eight-UV layout, which needs no texture. A branch's code is its parent's with one more digit, from 1 to 9.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::{Result, fail};

use super::{Entry, Packed, Unpacking};
use crate::geometry::hierarchy::BranchPoint;
pub use crate::geometry::packed::{fold, unfold};
use crate::tree::rig::Rig;

/// A float holds seven digits, so a code this large can have no children.
const FULL: u32 = 1_000_000;
const MOST_CHILDREN: usize = 9;

/// A stretch of a branch that has a code of its own.
#[derive(Clone, Copy, Default)]
struct Segment {
    code: u32,
    pivot: Vec3,
    direction: Vec3,
    attach_us: [f32; 7],
    /// The branch's `curve_u` at its two ends.
    span: [f32; 2],
    /// On what rides rigidly, the one `curve_u` of all its points.
    rides_at: Option<f32>,
}

impl Segment {
    fn own_u(&self, u: f32) -> f32 {
        self.rides_at.unwrap_or(((u - self.span[0]) / (self.span[1] - self.span[0]).max(1e-9)).clamp(0.0, 1.0))
    }

    /// What hangs at `u` as its `digit`-th child; where that does not fit, what rides there.
    fn child(&self, digit: usize, u: f32, pivot: Vec3, direction: Vec3) -> Self {
        if self.code == 0 || self.code >= FULL || self.rides_at.is_some() || digit > MOST_CHILDREN {
            return Self { rides_at: Some(self.own_u(u)), ..*self };
        }
        let mut attach_us = self.attach_us;
        attach_us[self.code.ilog10() as usize] = self.own_u(u);
        Self { code: self.code * 10 + digit as u32, pivot, direction, attach_us, span: [0.0, 1.0], rides_at: None }
    }
}

/// The rig's limbs must be in the hierarchy's order.
pub(in crate::tree) fn pack(rig: &Rig) -> Packed {
    let mut children = vec![Vec::new(); rig.limbs.len()];
    let mut segments: Vec<Vec<Segment>> = vec![Vec::new(); rig.limbs.len()];
    let start = |limb: usize| (rig.limbs[limb].spine[0].at, rig.limbs[limb].direction.unwrap_or(Vec3::Y));
    let mut trunks = 0;
    for (index, limb) in rig.limbs.iter().enumerate() {
        limb.parent.into_iter().for_each(|parent| children[parent].push(index));
        if limb.parent.is_none() {
            trunks += 1;
            let ((pivot, direction), code) = (start(index), if trunks <= MOST_CHILDREN as u32 { trunks } else { 0 });
            segments[index].push(Segment { code, pivot, direction, span: [0.0, 1.0], ..Segment::default() });
        }
    }
    for (index, limb) in rig.limbs.iter().enumerate() {
        let mut rest = &mut children[index][..];
        rest.sort_by(|&a, &b| rig.limbs[a].attach_u.total_cmp(&rig.limbs[b].attach_u));
        let mut segment = segments[index].remove(0);
        loop {
            // The ninth digit goes to the next segment, if that one can have children of its own.
            let goes_on =
                rest.len() > MOST_CHILDREN && (1..FULL / 10).contains(&segment.code) && segment.rides_at.is_none();
            let (own, later) = rest.split_at_mut(if goes_on { MOST_CHILDREN - 1 } else { rest.len() });
            let end = later
                .first()
                .zip(own.last())
                .map_or(1.0, |(&a, &b)| rig.limbs[a].attach_u.midpoint(rig.limbs[b].attach_u));
            segment.span[1] = end;
            for (digit, &child) in (1..).zip(own.iter()) {
                segments[child].push(segment.child(digit, rig.limbs[child].attach_u, start(child).0, start(child).1));
            }
            segments[index].push(segment);
            if !goes_on {
                break;
            }
            let next = segment.child(MOST_CHILDREN, end, limb.bead_at(end).at, limb.heading(end - 0.01, end + 0.05));
            (segment, rest) = (Segment { span: [end, 1.0], ..next }, later);
        }
    }

    let mut uvs = Vec::from_iter((0..7).map(|_| Vec::with_capacity(rig.branch_points.len())));
    for branch_point in &rig.branch_points {
        let own = &segments[branch_point.limb as usize];
        let segment = own[own.partition_point(|segment| segment.span[1] < branch_point.u).min(own.len() - 1)];
        let Segment { code, pivot, attach_us: [a, b, c, d, e, f, g], .. } = segment;
        let row = [
            [code as f32, pivot.x],
            [pivot.y, pivot.z],
            fold(segment.direction).into(),
            [a, b],
            [c, d],
            [e, f],
            [g, segment.own_u(branch_point.u)],
        ];
        uvs.iter_mut().zip(row).for_each(|(set, value)| set.push(Vec2::from(value)));
    }
    let riders = segments.iter().filter(|own| own[0].rides_at.is_some() || own[0].code == 0).count();
    let warning = (riders > 0)
        .then(|| format!("seven digits cannot hold {riders} of the branches, which will ride rigidly on an ancestor"));
    Packed { uvs, textures: None, warning }
}

pub(in crate::tree) fn unpack(mesh: &Mesh) -> Result<Rig> {
    let unpacking = Unpacking::new(mesh, 7, "the eight-UV layout")?;
    let uvs = &unpacking.uvs;
    // For each code, a point that has it. An ancestor with no points of its own borrows a descendant's.
    let (mut examples, mut codes) = (BTreeMap::new(), Vec::new());
    for (point, first) in uvs[0].iter().enumerate() {
        let code = first.x as u32;
        if codes.last() != Some(&code)
            && (first.x != code as f32 || code >= 10 * FULL || code > 0 && code.to_string().contains('0'))
        {
            fail!(
                "UV set 1 holds {}, which is no branch code; the mesh is not in the eight-UV layout, or its UVs were compressed",
                first.x
            );
        }
        examples.insert(code, point);
        codes.push(code);
    }
    for (code, point) in examples.clone() {
        let ancestors = std::iter::successors(Some(code / 10), |code| Some(code / 10)).take_while(|&code| code > 0);
        for ancestor in ancestors {
            examples.entry(ancestor).or_insert(point);
        }
    }
    let sorted: Vec<u32> = examples.keys().copied().collect();
    let index_of = |code: u32| sorted.partition_point(|&other| other < code);
    let entry = |(&code, &point): (&u32, &usize)| {
        let step = (code >= 10).then(|| code.ilog10() as usize - 1);
        Entry {
            parent: step.map(|_| index_of(code / 10)),
            attach_u: step.map_or(0.0, |step| uvs[3 + step / 2][point][step % 2].clamp(0.0, 1.0)),
            pivot: Vec3::new(uvs[0][point].y, uvs[1][point].x, uvs[1][point].y),
            direction: unfold(uvs[2][point]),
        }
    };
    let entries: Vec<Entry> = examples.iter().map(entry).collect();
    let branch_point = |(&code, last): (&u32, &Vec2)| BranchPoint {
        limb: index_of(code) as u32,
        u: if code == 0 { 0.0 } else { last.y },
        leaf: None,
    };
    let branch_points = codes.iter().zip(&uvs[6]).map(branch_point).collect();
    unpacking.into_rig(&entries, branch_points)
}
