//! A saved world with edges and a chunk. Every later release must load it whole, and walk it to the same ends.

use super::*;
