//! The eight-UV layout, which needs no texture. A branch's code is its parent's with one more digit, from 1 to 9.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::{Result, fail};

use super::gather::{MAX_CHILDREN, MAX_DIGITS, fit_a_chain, gathered, need_of};
use super::{Entry, Packed, Unpacking};
use crate::geometry::hierarchy::BranchPoint;
use crate::geometry::packed::{fold, unfold};
use crate::tree::rig::{Limb, Rig};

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
    fn local_u(&self, u: f32) -> f32 {
        self.rides_at.unwrap_or(((u - self.span[0]) / (self.span[1] - self.span[0]).max(1e-9)).clamp(0.0, 1.0))
    }

    /// How many more digits a code can take.
    fn room(&self) -> u32 {
        let digits = self.code.checked_ilog10().filter(|_| self.rides_at.is_none());
        digits.map_or(0, |digits| MAX_DIGITS - 1 - digits)
    }

    /// What hangs at `u`. With no code, it rides there.
    fn child(&self, code: Option<u32>, u: f32, pivot: Vec3, direction: Vec3) -> Self {
        let Some(code) = code else { return Self { rides_at: Some(self.local_u(u)), ..*self } };
        let mut attach_us = self.attach_us;
        attach_us[self.code.ilog10() as usize] = self.local_u(u);
        Self { code, pivot, direction, attach_us, span: [0.0, 1.0], rides_at: None }
    }
}

/// Each limb's segments, from base to tip. The rig's limbs must be in the hierarchy's order.
fn segments_of(limbs: &[Limb]) -> Vec<Vec<Segment>> {
    let mut children = vec![Vec::new(); limbs.len()];
    let mut segments: Vec<Vec<Segment>> = vec![Vec::new(); limbs.len()];
    let start = |limb: usize| (limbs[limb].spine[0].at, limbs[limb].direction.unwrap_or(Vec3::Y));
    let mut trunks = 0;
    for (index, limb) in limbs.iter().enumerate() {
        if let Some(parent) = limb.parent {
            children[parent].push(index);
        } else {
            trunks += 1;
            let (pivot, direction) = start(index);
            let code = if trunks <= MAX_CHILDREN as u32 { trunks } else { 0 };
            segments[index].push(Segment { code, pivot, direction, span: [0.0, 1.0], ..Segment::default() });
        }
    }
    let mut needs = vec![0; limbs.len()];
    for (index, siblings) in children.iter_mut().enumerate().rev() {
        siblings.sort_by(|&a, &b| limbs[a].attach_u.total_cmp(&limbs[b].attach_u));
        needs[index] = need_of(&Vec::from_iter(siblings.iter().map(|&child| needs[child])));
    }
    let hang = |child: usize, on: &Segment, code: Option<u32>| {
        let (pivot, direction) = start(child);
        vec![on.child(code, limbs[child].attach_u, pivot, direction)]
    };
    for (index, limb) in limbs.iter().enumerate() {
        let mut rest = &children[index][..];
        let mut segment = segments[index].remove(0);
        let needs = Vec::from_iter(rest.iter().map(|&child| needs[child]));
        if !fit_a_chain(&needs, segment.room()) {
            for (&child, code) in rest.iter().zip(gathered(segment.code, &needs, segment.room())) {
                segments[child] = hang(child, &segment, code);
            }
            rest = &[];
        }
        loop {
            let (siblings, later) =
                rest.split_at(if rest.len() > MAX_CHILDREN { MAX_CHILDREN - 1 } else { rest.len() });
            let around_end = siblings.last().zip(later.first());
            let end = around_end.map_or(1.0, |(&a, &b)| limbs[a].attach_u.midpoint(limbs[b].attach_u));
            segment.span[1] = end;
            for (digit, &child) in (1..).zip(siblings) {
                segments[child] = hang(child, &segment, Some(10 * segment.code + digit));
            }
            segments[index].push(segment);
            if later.is_empty() {
                break;
            }
            let code = Some(10 * segment.code + MAX_CHILDREN as u32);
            let next = segment.child(code, end, limb.sample_at(end).at, limb.heading(end - 0.01, end + 0.05));
            segment = Segment { span: [end, 1.0], ..next };
            rest = later;
        }
    }
    segments
}

pub fn pack(rig: &Rig) -> Packed {
    let segments = segments_of(&rig.limbs);
    let mut uvs = Vec::from_iter((0..7).map(|_| Vec::with_capacity(rig.branch_points.len())));
    for branch_point in &rig.branch_points {
        let of_limb = &segments[branch_point.limb as usize];
        let segment =
            of_limb[of_limb.partition_point(|segment| segment.span[1] < branch_point.u).min(of_limb.len() - 1)];
        let Segment { code, pivot, attach_us: [a, b, c, d, e, f, g], .. } = segment;
        let row = [
            [code as f32, pivot.x],
            [pivot.y, pivot.z],
            fold(segment.direction).into(),
            [a, b],
            [c, d],
            [e, f],
            [g, segment.local_u(branch_point.u)],
        ];
        uvs.iter_mut().zip(row).for_each(|(set, value)| set.push(Vec2::from(value)));
    }
    let riders = segments.iter().filter(|of_limb| of_limb[0].rides_at.is_some() || of_limb[0].code == 0).count();
    let warning = (riders > 0)
        .then(|| format!("seven digits cannot hold {riders} of the branches, which will ride rigidly on an ancestor"));
    Packed { uvs, textures: None, warning }
}

/// The nearest first.
fn ancestors(code: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(code / 10), |code| Some(code / 10)).take_while(|&code| code > 0)
}

pub fn unpack(mesh: &Mesh) -> Result<Rig> {
    let unpacking = Unpacking::new(mesh, 7, "the eight-UV layout")?;
    let uvs = &unpacking.uvs;
    // For each code, a point that has it.
    let (mut examples, mut codes) = (BTreeMap::new(), Vec::new());
    for (point, first) in uvs[0].iter().enumerate() {
        let code = first.x as u32;
        if codes.last() != Some(&code)
            && (first.x != code as f32 || code >= 10u32.pow(MAX_DIGITS) || code > 0 && code.to_string().contains('0'))
        {
            fail!(
                "UV set 1 holds {}, which is no branch code; the mesh is not in the eight-UV layout, or its UVs were compressed",
                first.x
            );
        }
        examples.insert(code, point);
        codes.push(code);
    }
    // A code with no points only gathers others, and is passed over. But a plant needs its trunk, so that borrows one.
    for (code, point) in examples.clone() {
        examples.entry(ancestors(code).last().unwrap_or(code)).or_insert(point);
    }
    let sorted: Vec<u32> = examples.keys().copied().collect();
    let index_of = |code: u32| sorted.partition_point(|&other| other < code);
    let entry = |(&code, &point): (&u32, &usize)| {
        let parent = ancestors(code).find(|ancestor| examples.contains_key(ancestor));
        let step = parent.map(|parent| parent.ilog10() as usize);
        Entry {
            parent: parent.map(index_of),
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
