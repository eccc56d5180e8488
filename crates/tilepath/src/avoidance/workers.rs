//! Work that a caller may share among its threads. The core starts none.

use std::sync::{Mutex, PoisonError};

/// A callback that runs a function on any number of threads in parallel, and returns when every call has returned.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct DiscWorkers<'a>(pub &'a dyn Fn(&(dyn Fn() + Sync)));

impl DiscWorkers<'_> {
    /// The calling thread alone.
    pub const ALONE: Self = Self(&|work| work());

    /// Makes each thread take pieces until none is left, and returns each thread's result. The assignment of pieces to
    /// threads is not deterministic, so no result may depend on it.
    pub fn share<Piece: Send, Made: Send>(
        self,
        pieces: impl Iterator<Item = Piece> + Send,
        work: impl Fn(&mut dyn Iterator<Item = Piece>) -> Made + Sync,
    ) -> Vec<Made> {
        let is_single = pieces.size_hint().1.is_some_and(|most| most < 2);
        let (pieces, made) = (Mutex::new(pieces), Mutex::new(Vec::new()));
        (if is_single { DiscWorkers::ALONE } else { self }).0(&|| {
            let own = work(&mut std::iter::from_fn(|| pieces.lock().ok()?.next()));
            made.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(own);
        });
        made.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
