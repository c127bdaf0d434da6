mod destruction;
mod gltf_files;
mod images;
mod lava;
mod mesh_files;
mod reference;
mod rig;
