//! Builds the presets' watch house and tower: `cargo run --release --example make_building projects/assets`.

mod house;
mod site;
mod tower;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::path::PathBuf::from(std::env::args().nth(1).ok_or("give the folder to write into")?);
    house::build().write(&folder, "watch_house")?;
    tower::build().write(&folder, "tower")
}
