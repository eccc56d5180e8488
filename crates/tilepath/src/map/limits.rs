//! The largest map that is accepted. Within these, cell indices fit 32 bits and no cost overflows.

/// Cells along one side of a floor.
pub(crate) const MAX_SIDE: u32 = 16_384;
/// How far a floor reaches from (0, 0). The difference of two axial coordinates then fits 32 bits.
pub(crate) const MAX_COORDINATE: u32 = 1 << 28;
/// Cells in all, with every floor counted as wide as the widest, and a border round each.
pub(crate) const MAX_CELLS: u64 = 1 << 27;
pub(crate) const MAX_FLOORS: usize = 4096;
pub(crate) const MAX_LAYERS: usize = 64;
pub(crate) const MAX_TILES: usize = 60_000;
