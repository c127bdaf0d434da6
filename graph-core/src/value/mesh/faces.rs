//! The faces of a mesh, as runs of corners in one flat array.

use std::ops::Range;

use crate::value::{Buffer, Footprint, Stored};

#[derive(Clone, Debug, PartialEq)]
pub struct Faces {
    /// The point at each corner.
    pub corners: Buffer<u32>,
    sizes: Sizes,
}

#[derive(Clone, Debug, PartialEq)]
enum Sizes {
    Uniform(usize),
    /// Each face's first corner, then the corner count.
    Starts(Buffer<u32>),
}

impl Default for Faces {
    fn default() -> Self {
        Self::uniform(3, Vec::new())
    }
}

impl Faces {
    pub fn uniform(size: usize, corners: Vec<u32>) -> Self {
        Self { corners: corners.into(), sizes: Sizes::Uniform(size) }
    }

    /// Each size must be 3 or more, and together they must cover `corners`.
    pub fn from_sizes(sizes: &[u32], corners: Vec<u32>) -> Self {
        let first = sizes.first().copied().unwrap_or(3);
        if first > 0 && sizes.iter().all(|&size| size == first) {
            return Self::uniform(first as usize, corners);
        }
        let ends = sizes.iter().scan(0, |end, size| {
            *end += size;
            Some(*end)
        });
        Self { corners: corners.into(), sizes: Sizes::Starts(std::iter::once(0).chain(ends).collect()) }
    }

    /// The same faces on other points.
    pub fn with_corners(&self, corners: Vec<u32>) -> Self {
        Self { corners: corners.into(), sizes: self.sizes.clone() }
    }

    pub fn len(&self) -> usize {
        match &self.sizes {
            Sizes::Uniform(size) => self.corners.len() / size,
            Sizes::Starts(starts) => starts.len() - 1,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// The corner count of every face, if they all have the same.
    pub fn uniform_size(&self) -> Option<usize> {
        match self.sizes {
            Sizes::Uniform(size) => Some(size),
            Sizes::Starts(_) => None,
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.corners.len() - 2 * self.len()
    }

    #[inline]
    pub fn range(&self, face: usize) -> Range<usize> {
        match &self.sizes {
            Sizes::Uniform(size) => face * size..(face + 1) * size,
            Sizes::Starts(starts) => starts[face] as usize..starts[face + 1] as usize,
        }
    }

    #[inline]
    pub fn points(&self, face: usize) -> &[u32] {
        &self.corners[self.range(face)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.len()).map(|face| self.points(face))
    }

    /// The face that each corner belongs to.
    pub fn face_of_corners(&self) -> Vec<u32> {
        let mut faces = vec![0; self.corners.len()];
        (0..self.len()).for_each(|face| faces[self.range(face)].fill(face as u32));
        faces
    }
}

impl Stored for Faces {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.corners);
        if let Sizes::Starts(starts) = &self.sizes {
            footprint.add(starts);
        }
    }
}
