//! Agents that share a map, step by step and in real time.

mod bad_input;
mod brute_force;
mod cases;
mod edits;
mod game;
mod no_way;
mod oracle;
mod placing;
mod rules;
mod seeds;
mod soak;
mod spacing;
