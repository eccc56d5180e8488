//! The limits on the size of a map. Within these limits, cell indices fit 32 bits and no cost overflows.

/// Cells along one side of a floor.
pub(crate) const MAX_SIDE: u32 = 16_384;
/// How far a floor reaches from (0, 0). The difference of two axial coordinates then fits 32 bits.
pub(crate) const MAX_COORDINATE: u32 = 1 << 28;
/// The total number of cells. Every floor counts as being as wide as the widest, with a border round it.
pub(crate) const MAX_CELLS: u64 = 1 << 27;
/// How many of those cells may be empty. A cell is empty if it is in a gap between chunks, or beside a floor that is
/// narrower than the widest. This limit allows two small chunks 3,000 cells apart on both axes.
pub(crate) const MAX_EMPTY_CELLS: u64 = 10_000_000;
/// The limit on empty cells in a file. It is higher, so that a map from an earlier release still opens if it needed
/// only a few hundred megabytes.
pub(crate) const MAX_SAVED_EMPTY_CELLS: u64 = 40_000_000;
/// A map may exceed those limits if it has at most this many empty cells for each existing cell. An overworld with
/// thousands of small interiors has up to about fifty.
pub(crate) const EMPTY_CELLS_PER_CELL: u64 = 64;
pub(crate) const MAX_FLOORS: usize = 4096;
pub(crate) const MAX_LAYERS: usize = 64;
pub(crate) const MAX_TILES: usize = 60_000;
