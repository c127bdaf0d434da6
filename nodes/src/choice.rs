//! Choice inputs as enums.

/// Declares an enum whose variants are the options of a choice input, each with its id and its label. Projects save the
/// ids, so they never change. The first variant is the default.
///
/// ```text
/// choice! {
///     enum Filter {
///         Smooth("smooth", "Smooth"),
///         Nearest("nearest", "Nearest"),
///     }
/// }
///
/// Input::choice("filter", "Filter", Filter::OPTIONS)
/// Filter::read(cx, "filter")?
/// ```
macro_rules! choice {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident($id:literal, $label:literal),)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        #[allow(dead_code, reason = "few choices need all of these")]
        impl $name {
            /// Each id and label, for `Input::choice`.
            pub const OPTIONS: &'static [(&'static str, &'static str)] = &[$(($id, $label)),+];
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The option that is chosen at an input.
            pub fn read(cx: &mut kiln_graph::eval::Context, input: &str) -> kiln_graph::Result<Self> {
                let id = cx.text(input)?;
                match Self::from_id(&id) {
                    Some(option) => Ok(option),
                    None => kiln_graph::fail!("internal error: the input \"{input}\" has no option \"{id}\""),
                }
            }

            pub fn from_id(id: &str) -> Option<Self> {
                match id {
                    $($id => Some(Self::$variant),)+
                    _ => None,
                }
            }

            pub fn id(self) -> &'static str {
                Self::OPTIONS[self as usize].0
            }

            pub fn label(self) -> &'static str {
                Self::OPTIONS[self as usize].1
            }
        }
    };
}

pub(crate) use choice;
