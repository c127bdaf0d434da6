use minijinja::Error;

use super::{Package, Source};

pub(super) fn sources(_: &Package) -> Result<Vec<Source>, Error> {
    Err(Error::new(minijinja::ErrorKind::InvalidOperation, "unreal"))
}
