//! Why a node gave no result.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A message for the artist, which names the file or input at fault.
    #[error("{0}")]
    Failed(String),
    #[error("a node upstream has an error")]
    Blocked,
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Puts the place of a failure, such as a file name, in front of its message.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Failed(message) => Self::Failed(format!("{place}: {message}")),
            other => other,
        }
    }

    pub fn from_cause(cause: impl std::fmt::Display) -> Self {
        Self::Failed(cause.to_string())
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::Failed(message.to_owned())
    }
}

/// Returns a formatted [`Error::Failed`].
#[macro_export]
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::Error::Failed(format!($($message)*)))
    };
}

/// Runs `work`, and turns a panic inside it into an error.
pub fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        fail!("internal error: {}", text.unwrap_or("no details"))
    })
}

/// The same for another project's decoder, which panics on some damaged files. Such a panic is not printed.
pub fn contain_damage<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_DECODING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                usual(panic)
            }
        }));
    });
    let was_decoding = IS_DECODING.replace(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode));
    IS_DECODING.set(was_decoding);
    outcome.unwrap_or_else(|_| fail!("the file is damaged, or uses a feature that Kiln cannot read"))
}

/// The end of a message about an unknown name: the likeliest of `known`, or else a few of them.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |name: &&str| strsim::jaro_winkler(unknown, name);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "there are none".to_owned(),
        Some(best) if likeness(best) > 0.85 => format!("did you mean \"{best}\"?"),
        Some(_) if known.len() > LISTED => format!("there are {} and more", known[..LISTED].join(", ")),
        Some(_) => format!("there are {}", known.join(", ")),
    }
}
