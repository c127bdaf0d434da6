//! One named column of a mesh.

use glam::Vec4;
use rayon::prelude::*;

use crate::value::{Buffer, BufferId, Footprint, Stored};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Point,
    Edge,
    Face,
    Corner,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// One to four floats an element, which can be blended.
    Floats { width: usize, data: Buffer<f32> },
    /// One id an element, which is never blended. `labels` names the ids, or is empty.
    Ids { data: Buffer<u32>, labels: Buffer<String> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub domain: Domain,
    pub values: Values,
}

impl Attribute {
    /// In a labelled attribute, an element that belongs to nothing.
    pub const NO_ID: u32 = u32::MAX;

    /// `T` is `f32`, or an array or unaligned vector of them.
    pub fn floats<T: bytemuck::Pod>(domain: Domain, items: Vec<T>) -> Self {
        let data = bytemuck::try_cast_vec(items).unwrap_or_else(|(_, items)| bytemuck::cast_slice(&items).to_vec());
        Self { domain, values: Values::Floats { width: size_of::<T>() / 4, data: data.into() } }
    }

    pub fn ids(domain: Domain, ids: Vec<u32>) -> Self {
        Self::labelled(domain, ids, Buffer::default())
    }

    pub fn labelled(domain: Domain, ids: Vec<u32>, labels: Buffer<String>) -> Self {
        Self { domain, values: Values::Ids { data: ids.into(), labels } }
    }

    pub fn id(&self) -> BufferId {
        match &self.values {
            Values::Floats { data, .. } => data.id(),
            Values::Ids { data, .. } => data.id(),
        }
    }

    pub fn width(&self) -> usize {
        match self.values {
            Values::Floats { width, .. } => width,
            Values::Ids { .. } => 1,
        }
    }

    /// The elements as `T`, if they are floats of its size.
    pub fn as_floats<T: bytemuck::Pod>(&self) -> Option<&[T]> {
        match &self.values {
            Values::Floats { width, data } if width * 4 == size_of::<T>() => bytemuck::try_cast_slice(data).ok(),
            _ => None,
        }
    }

    pub fn as_ids(&self) -> Option<&[u32]> {
        match &self.values {
            Values::Ids { data, .. } => Some(data),
            Values::Floats { .. } => None,
        }
    }

    pub fn labels(&self) -> Buffer<String> {
        match &self.values {
            Values::Ids { labels, .. } => labels.clone(),
            Values::Floats { .. } => Buffer::default(),
        }
    }

    /// The bits of all elements, [`Attribute::width`] words each, for code that only moves or compares them.
    pub fn words(&self) -> &[u32] {
        match &self.values {
            Values::Floats { data, .. } => bytemuck::cast_slice(data),
            Values::Ids { data, .. } => data,
        }
    }

    /// An attribute of the same kind that holds `words`.
    pub fn with_words(&self, domain: Domain, words: Vec<u32>) -> Self {
        let values = match &self.values {
            Values::Floats { width, .. } => Values::Floats { width: *width, data: bytemuck::cast_vec(words).into() },
            Values::Ids { labels, .. } => Values::Ids { data: words.into(), labels: labels.clone() },
        };
        Self { domain, values }
    }

    /// One element, padded with zeros.
    #[inline]
    pub fn get(&self, element: usize) -> Vec4 {
        match &self.values {
            Values::Floats { width, data } => match data[element * width..][..*width] {
                [x] => Vec4::new(x, 0.0, 0.0, 0.0),
                [x, y] => Vec4::new(x, y, 0.0, 0.0),
                [x, y, z] => Vec4::new(x, y, z, 0.0),
                ref all => Vec4::from_slice(all),
            },
            Values::Ids { data, .. } => Vec4::new(data[element] as f32, 0.0, 0.0, 0.0),
        }
    }

    /// An attribute on `domain` whose element i is this one's `elements[i]`.
    pub fn gather(&self, domain: Domain, elements: &[u32]) -> Self {
        fn pick<const N: usize>(words: &[u32], elements: &[u32]) -> Vec<u32> {
            let items = words.as_chunks::<N>().0;
            elements.par_iter().with_min_len(1 << 14).map(|&e| items[e as usize]).collect::<Vec<_>>().into_flattened()
        }
        let pick = [pick::<1>, pick::<2>, pick::<3>, pick::<4>][self.width() - 1];
        self.with_words(domain, pick(self.words(), elements))
    }
}

impl Stored for Attribute {
    fn measure(&self, footprint: &mut Footprint) {
        match &self.values {
            Values::Floats { data, .. } => footprint.add(data),
            Values::Ids { data, labels } => {
                footprint.add(data);
                footprint.add(labels);
            }
        }
    }
}
