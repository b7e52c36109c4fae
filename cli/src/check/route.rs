//! The ways to carry one object's data into another.

use std::fmt::{self, Display};
use std::ops::Range;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use sfpack::capi::type_moves::{
    sfpack_plan_copy, sfpack_plan_pack, sfpack_plan_pack_range, sfpack_plan_unpack, sfpack_plan_unpack_range,
};
use sfpack_pool::Object;

use crate::library::{Plan, check};

/// Checked bytes before and after each segment: a whole vector register.
const GUARD: usize = 64;
const POISON: u8 = 0x5a;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Route {
    Whole,
    Forwards,
    Backwards,
    Shuffled,
    Copy,
}

impl Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "route {}", self.to_possible_value().expect("no route is hidden").get_name())
    }
}

/// A source or a target.
pub struct End {
    pub object: Object,
    plan: Plan,
}

impl End {
    pub fn new(object: Object) -> Result<Self> {
        // SAFETY: the object owns its datatype.
        Ok(Self { plan: unsafe { Plan::new(object.datatype()) }?, object })
    }
}

impl Display for End {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.object.description().to_string_lossy().fmt(out)
    }
}

/// Carries streams of one length.
pub struct Courier {
    bytes: usize,
    staging: Vec<u8>,
    rng: Rng,
    sabotage: Option<Route>,
}

impl Courier {
    pub fn new(bytes: usize, rng: Rng, sabotage: Option<Route>) -> Self {
        Self { bytes, staging: Vec::new(), rng, sabotage }
    }

    pub fn carry(&mut self, route: Route, source: &mut End, target: &mut End) -> Result<()> {
        let spoil = self.sabotage == Some(route);
        let (from_plan, from, from_count) = (source.plan.handle(), source.object.buffer(), source.object.count());
        let (to_plan, to, to_count) = (target.plan.handle(), target.object.buffer(), target.object.count());
        if route == Route::Copy {
            // SAFETY: each object's buffer suits its plan and its count.
            return check(unsafe {
                sfpack_plan_copy(from_plan, from, from_count - i64::from(spoil), to_plan, to, to_count)
            });
        }
        for segment in self.segments(route) {
            // The stream starts at any alignment.
            let (lead, start, length) = (GUARD + self.rng.usize(..GUARD), segment.start as i64, segment.len() as i64);
            self.staging.clear();
            self.staging.resize(lead + segment.len() + GUARD, POISON);
            let staging = self.staging.as_mut_ptr();
            let end = lead as i64 + length;
            let mut positions = [lead as i64; 2];
            // SAFETY: as above, and `staging` has room for the segment from `lead` on.
            unsafe {
                let packed = staging.add(lead);
                check(match route {
                    Route::Whole => {
                        sfpack_plan_pack(from_plan, from, from_count, staging.cast(), end, &mut positions[0])
                    }
                    _ => sfpack_plan_pack_range(from_plan, from, from_count, packed.cast(), start, length),
                })?;
                *packed ^= u8::from(spoil);
                check(match route {
                    Route::Whole => sfpack_plan_unpack(to_plan, to, to_count, staging.cast(), end, &mut positions[1]),
                    _ => sfpack_plan_unpack_range(to_plan, to, to_count, packed.cast(), start, length),
                })?;
            }
            ensure!(route != Route::Whole || positions == [end; 2], "the positions are {positions:?}, not {end}");
            let guards = [&self.staging[..lead], &self.staging[end as usize..]];
            let intact = guards.iter().all(|guard| *guard == &[POISON; 2 * GUARD][..guard.len()]);
            ensure!(intact, "packing bytes {segment:?} of the stream wrote outside them");
        }
        Ok(())
    }

    /// Cuts the stream anywhere, also inside elements.
    fn segments(&mut self, route: Route) -> Vec<Range<usize>> {
        const MOST_CUTS: usize = 12;
        let cuts = if route == Route::Whole { 0 } else { self.rng.usize(1..=MOST_CUTS) };
        let mut edges = Vec::from_iter((0..cuts).map(|_| self.rng.usize(..self.bytes)).chain([0, self.bytes]));
        edges.sort_unstable();
        edges.dedup();
        let mut segments = Vec::from_iter(edges.windows(2).map(|pair| pair[0]..pair[1]));
        match route {
            Route::Backwards => segments.reverse(),
            Route::Shuffled => self.rng.shuffle(&mut segments),
            _ => {}
        }
        segments
    }
}
