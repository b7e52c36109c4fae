//! `sfpack check`: every layout of the datatype pools against every other, through the library.

mod route;

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use clap::{ValueEnum, value_parser};
use fastrand::Rng;
use sfpack_pool::{Basic, Pool, Values, layout_names};

use self::route::{Courier, End, Route};
use crate::session::Session;
use crate::{info, library, progress};

/// Each member's type, and its share of the count. The last repeats, so that nests can hold arrays of structs.
const STRUCTS: [&[(&str, i64)]; 3] = [
    &[("MPI_INT", 2), ("MPI_DOUBLE", 2)],
    &[("MPI_CHAR", 4), ("MPI_LONG_DOUBLE", 4), ("MPI_SHORT_INT", 4), ("MPI_C_FLOAT_COMPLEX", 4)],
    PARTICLES.as_flattened(),
];
const PARTICLES: [[(&str, i64); 2]; 6] = [[("MPI_DOUBLE", 12), ("MPI_BYTE", 12)]; 6];

#[derive(clap::Args)]
pub struct Options {
    /// Elements in each object; the check runs once for each count
    #[arg(long, value_delimiter = ',', default_value = "1,36,1260", default_value_if("quick", "true", "120"))]
    #[arg(value_parser = value_parser!(i64).range(1..))]
    count: Vec<i64>,
    /// Only one basic type of each size, and 120 elements
    #[arg(long)]
    quick: bool,
    /// Random nests beside the named layouts, for each signature
    #[arg(long, default_value_t = 12)]
    nests: u16,
    /// Chooses the nests, the values and the segments
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Spoil the data on this route, to see that the check notices
    #[arg(long, value_name = "ROUTE")]
    sabotage: Option<Route>,
}

struct Signature {
    name: String,
    pool: Pool,
    bytes: usize,
}

impl Signature {
    fn new(members: &[(&Basic, i64)]) -> Result<Self> {
        let pool = Pool::new(members.iter().map(|&(basic, count)| (basic.handle, count)))?;
        let name = Vec::from_iter(members.iter().map(|(basic, count)| format!("{count} {}", basic.name()))).join(", ");
        Ok(Self { name, pool, bytes: members.iter().map(|&(basic, count)| basic.size() * count as usize).sum() })
    }
}

fn signatures(options: &Options) -> Result<Vec<Signature>> {
    let mut basics = Vec::from_iter(Basic::all());
    if options.quick {
        basics.sort_by_key(|basic| basic.size());
        basics.dedup_by_key(|basic| basic.size());
    }
    let named = |name| Basic::all().iter().find(|basic| basic.name() == name).expect("the pool has this type");
    let mut lists = Vec::new();
    for &count in &options.count {
        lists.extend(basics.iter().map(|&basic| vec![(basic, count)]));
        lists.extend(
            STRUCTS.map(|list| list.iter().map(|&(name, share)| (named(name), (count / share).max(1))).collect()),
        );
    }
    lists.iter().map(|members| Signature::new(members)).collect()
}

/// Gives the number of transfers, all of which were right.
fn check_signature(signature: &Signature, options: &Options, rng: &mut Rng) -> Result<usize> {
    let nests = (0..options.nests).map(|_| format!("random/{}", rng.u32(..)));
    let layouts: Vec<_> = layout_names().map(|name| name.to_string_lossy().into_owned()).chain(nests).collect();
    let end = |layout: &String| End::new(signature.pool.object(layout)?).with_context(|| layout.clone());
    let mut targets = layouts.iter().map(end).collect::<Result<Vec<_>>>()?;
    let mut courier = Courier::new(signature.bytes, rng.fork(), options.sabotage);
    let mut transfers = 0;
    for layout in &layouts {
        let mut source = end(layout)?;
        // A large odd step makes every byte of an element vary.
        let values = Values { start: rng.i64(..), step: rng.i64(..) | 1, elements: source.object.elements() };
        source.object.fill(values)?;
        for target in &mut targets {
            for &route in Route::value_variants() {
                target.object.fill(Values::default())?;
                let outcome =
                    courier.carry(route, &mut source, target).and_then(|()| Ok(target.object.check(values)?));
                outcome.with_context(|| format!("{route}\n  from {source}\n  to {target}\n  fault"))?;
                transfers += 1;
            }
        }
        source.object.check(values).context("the source changed")?;
    }
    Ok(transfers)
}

pub fn run(options: &Options) -> Result<()> {
    let instruction_set = library::instruction_set()?;
    let _session = Session::start();
    let signatures = signatures(options)?;
    let progress = progress::bar(signatures.len(), "signatures")?;
    let (mut rng, mut transfers) = (Rng::with_seed(options.seed), 0);
    for signature in &signatures {
        progress::announce(&progress, &signature.name);
        transfers += check_signature(signature, options, &mut rng).with_context(|| {
            format!("check failed for {} ({instruction_set}, seed {})", signature.name, options.seed)
        })?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    let (signatures, layouts) = (signatures.len(), layout_names().count() + usize::from(options.nests));
    let setting = format!("{instruction_set}, {}", info::mpi_name());
    writeln!(stdout(), "passed: {transfers} transfers among {layouts} layouts of {signatures} signatures ({setting})")?;
    Ok(())
}
