//! Packing maps of one number each into the channels where a material keeps them.

use std::collections::HashMap;

use glam::Vec4;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::{BufferId, Image, Role};
use rayon::prelude::*;

use crate::images::texels::{Canvas, as_data};

pub const RED: usize = 0;
pub const GREEN: usize = 1;
pub const BLUE: usize = 2;
pub const ALPHA: usize = 3;

/// One number at each texel of an image.
#[derive(Clone)]
pub struct Channel {
    pub image: Image,
    pub index: usize,
    /// It holds one less the number, as gloss does for roughness.
    pub is_inverted: bool,
}

impl Channel {
    pub fn of(image: &Image, index: usize) -> Self {
        Self { image: image.clone(), index, is_inverted: false }
    }

    /// An opacity map holds its values in alpha if it has any there, and else as grey.
    pub fn of_opacity(image: &Image) -> Self {
        Self::of(image, if has_alpha(image) { ALPHA } else { RED })
    }
}

pub fn has_alpha(image: &Image) -> bool {
    image.channels == 4 && (0..image.texel_count()).into_par_iter().any(|texel| image.stored(texel).w < 1.0)
}

/// What an image gets in one of its channels.
#[derive(Clone)]
pub enum Fill {
    From(Channel),
    One,
    /// Nothing reads it.
    Any,
}

impl From<Option<Channel>> for Fill {
    fn from(channel: Option<Channel>) -> Self {
        channel.map_or(Self::One, Self::From)
    }
}

impl Fill {
    fn channel(&self) -> Option<&Channel> {
        if let Self::From(channel) = self { Some(channel) } else { None }
    }

    /// Whether `image` has this in channel `index` already.
    fn is_in(&self, image: &Image, index: usize) -> bool {
        match self {
            Self::From(from) => from.image.id() == image.id() && from.index == index && !from.is_inverted,
            Self::One => index == ALPHA && image.channels < 4,
            Self::Any => true,
        }
    }
}

type Recipe = ([Option<(BufferId, usize, bool)>; 4], Role);

/// Materials that get the same channels share one image.
pub struct Packer<'a> {
    progress: &'a Progress,
    made: HashMap<Recipe, Image>,
}

impl<'a> Packer<'a> {
    pub fn new(progress: &'a Progress) -> Self {
        Self { progress, made: HashMap::new() }
    }

    /// An image as large as the largest source; `None` if there is none. A source that has it all is used as it is.
    pub fn pack(&mut self, fills: &[Fill; 4], role: Role) -> Result<Option<Image>> {
        let channels = fills.each_ref().map(Fill::channel);
        let Some(first) = channels.iter().flatten().next() else { return Ok(None) };
        if fills.iter().enumerate().all(|(index, fill)| fill.is_in(&first.image, index)) {
            return Ok(Some(first.image.clone()));
        }
        let recipe =
            (channels.map(|channel| channel.map(|from| (from.image.id(), from.index, from.is_inverted))), role);
        if !self.made.contains_key(&recipe) {
            self.made.insert(recipe, Image { role, ..paint(channels, self.progress)? });
        }
        Ok(self.made.get(&recipe).cloned())
    }
}

fn paint(channels: [Option<&Channel>; 4], progress: &Progress) -> Result<Image> {
    let mut canvas = Canvas { width: 1, height: 1, channels: 3, role: Role::Data };
    let mut sources = Vec::new();
    for (target, channel) in channels.into_iter().enumerate() {
        let Some(channel) = channel else { continue };
        canvas.width = canvas.width.max(channel.image.width);
        canvas.height = canvas.height.max(channel.image.height);
        canvas.channels = canvas.channels.max(target + 1);
        sources.push((target, Channel { image: as_data(channel.image.clone(), progress)?, ..*channel }));
    }
    canvas.fill_bytes(progress, |x, y| {
        let mut texel = Vec4::ONE;
        for (target, Channel { image, index, is_inverted }) in &sources {
            let is_same_size = image.width == canvas.width && image.height == canvas.height;
            let source = if is_same_size { image.stored(y * canvas.width + x) } else { image.sample(canvas.uv(x, y)) };
            texel[*target] = if *is_inverted { 1.0 - source[*index] } else { source[*index] };
        }
        texel
    })
}
