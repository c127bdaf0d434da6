//! The curves that turn light into a screen's colours. Each is a function in `wgsl/tone_maps.wgsl`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ToneMap {
    Kiln,
    Linear,
    GodotFilmic,
    GodotAces,
    GodotAgx,
    UnityNeutral,
    UnrealFilmic,
    ThreeAces,
    ThreeNeutral,
}

impl ToneMap {
    pub fn label(self) -> &'static str {
        match self {
            Self::Kiln => "Kiln",
            Self::Linear => "Linear",
            Self::GodotFilmic => "Godot Filmic",
            Self::GodotAces => "Godot ACES",
            Self::GodotAgx => "Godot AgX",
            Self::UnityNeutral => "Unity Neutral",
            Self::UnrealFilmic => "Unreal Filmic",
            Self::ThreeAces => "three.js ACES",
            Self::ThreeNeutral => "three.js Neutral",
        }
    }

    pub(super) fn function(self) -> &'static str {
        match self {
            Self::Kiln => "kiln_film",
            Self::Linear => "saturate",
            Self::GodotFilmic => "godot_filmic",
            Self::GodotAces => "godot_aces",
            Self::GodotAgx => "godot_agx",
            Self::UnityNeutral => "unity_neutral",
            Self::UnrealFilmic => "unreal_filmic",
            Self::ThreeAces => "three_aces",
            Self::ThreeNeutral => "khronos_neutral",
        }
    }
}
