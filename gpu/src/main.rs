//! `sfpack-gpu`. See docs/cuda.md.

mod check;
mod gpu;
mod timing;
mod values;

use anyhow::Result;
use clap::Parser;

/// Checks every GPU kernel of sfpack against the host, and then times them.
#[derive(Parser)]
#[command(name = "sfpack-gpu", version)]
struct Options {
    /// Check each operation on each type in one way, not in all
    #[arg(long)]
    quick: bool,
    /// Only check
    #[arg(long)]
    no_timing: bool,
    /// Draws the values and the irregular lists. By default it is fresh
    #[arg(long)]
    seed: Option<u64>,
    /// Make each call, but judge nothing: this fills the folder in SFPACK_CUDA_CACHE
    #[arg(long, conflicts_with = "quick")]
    rehearse: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let (gpu, seed) = (gpu::Gpu::open()?, options.seed.unwrap_or_else(|| fastrand::u32(..).into()));
    println!("sfpack {} on {}, seed {seed}", env!("CARGO_PKG_VERSION"), sfpack::cuda::describe()?);
    let calls = check::run(&gpu, seed, options.quick, !options.rehearse)?;
    if !options.rehearse {
        println!("passed: {calls} calls equal the host's");
    }
    if options.no_timing { Ok(()) } else { timing::run(&gpu, seed, !options.rehearse) }
}
