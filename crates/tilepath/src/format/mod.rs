//! Maps as text: plain rows, and the versioned schema that `*.nav.ron` files and serde share.

mod ascii;
mod encoding;
mod error;
#[cfg(feature = "ron")]
mod ron;
#[cfg(feature = "serde")]
mod schema;

pub use error::ReadError;
