//! The engine against a plain loop, at every level that this CPU runs.
//!
//! A failure prints its seed. `SEEDS=17..18` runs that case alone, and `SEEDS=0..100000` searches further.

mod arithmetic;
mod check;
mod forms;
mod guarded;
mod layouts;
mod lists;
mod random;
mod streams;
mod units;
