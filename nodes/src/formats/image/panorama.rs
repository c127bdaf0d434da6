//! Telling a panorama of light from other images, by its header alone.

use std::path::Path;

use kiln_graph::Error;
use kiln_graph::error::contain_damage;

use crate::formats::extension;

/// Whether it is an HDR or EXR file that is twice as wide as it is high.
pub fn is_panorama(path: &Path) -> bool {
    let size = contain_damage(|| match &*extension(path) {
        "hdr" if path.is_file() => {
            let (width, height) = image::image_dimensions(path).map_err(Error::from_cause)?;
            Ok(Some([width as usize, height as usize]))
        }
        "exr" if path.is_file() => {
            let file = exr::meta::MetaData::read_from_file(path, false).map_err(Error::from_cause)?;
            Ok(file.headers.first().map(|header| [header.layer_size.width(), header.layer_size.height()]))
        }
        _ => Ok(None),
    });
    matches!(size, Ok(Some([width, height])) if width == 2 * height)
}
