mod images;
mod lava;
mod reference;
mod rig;
