//! The largest map that is accepted. Within these, cell indices fit 32 bits and no cost overflows.

/// Cells along one side of a floor.
pub(crate) const MAX_SIDE: u32 = 16_384;
/// How far a floor reaches from (0, 0). The difference of two axial coordinates then fits 32 bits.
pub(crate) const MAX_COORDINATE: u32 = 1 << 28;
/// Cells in all, with every floor counted as wide as the widest, and a border round each.
pub(crate) const MAX_CELLS: u64 = 1 << 27;
/// How many of those cells may be empty: in the gaps between chunks, or beside a floor that is narrower than the widest.
/// This lets two small chunks lie 3,000 cells apart on both axes.
pub(crate) const MAX_EMPTY_CELLS: u64 = 10_000_000;
/// The same for a file. It is higher, so that what earlier releases saved and opened in a few hundred megabytes still opens.
pub(crate) const MAX_SAVED_EMPTY_CELLS: u64 = 40_000_000;
/// A larger map may have this many empty cells for each that exists. An overworld with thousands of small interiors has
/// up to about fifty.
pub(crate) const EMPTY_CELLS_PER_CELL: u64 = 64;
pub(crate) const MAX_FLOORS: usize = 4096;
pub(crate) const MAX_LAYERS: usize = 64;
pub(crate) const MAX_TILES: usize = 60_000;
