//! Times contenders in alternating rounds.

use std::ffi::c_int;
use std::time::{Duration, Instant};

use crate::session::Ranks;

/// A trial repeats its call for about this many seconds, which hides the clock's own cost.
const TRIAL_SECONDS: f64 = 25e-6;
const FEWEST_TRIALS: usize = 4;

pub struct Contender<'a> {
    pub name: String,
    /// Makes so many calls, and returns non-zero if one failed.
    pub run: Box<dyn Fn(usize) -> c_int + 'a>,
}

impl<'a> Contender<'a> {
    pub fn new(name: impl Into<String>, call: impl Fn() -> c_int + 'a) -> Self {
        Self { name: name.into(), run: Box::new(move |calls| (0..calls).fold(0, |code, _| code | call())) }
    }

    /// Seconds per call on the slower rank, after calls that warm the caches. The last cache takes more than one to refill.
    fn trial(&self, calls: usize, ranks: Ranks) -> f64 {
        (self.run)(2);
        let start = Instant::now();
        (self.run)(calls);
        ranks.largest(start.elapsed().as_secs_f64()) / calls as f64
    }
}

#[derive(Debug, PartialEq)]
pub struct Timing {
    /// The mean time of a call over the middle half of the trials.
    pub seconds: f64,
    /// The range of that half, as a share of its mean.
    pub spread: f64,
    pub trials: usize,
}

impl Timing {
    fn of(mut trials: Vec<f64>) -> Self {
        trials.sort_by(f64::total_cmp);
        let quarter = trials.len() / 4;
        let middle = &trials[quarter..trials.len() - quarter];
        let seconds = middle.iter().sum::<f64>() / middle.len() as f64;
        Self { seconds, spread: (middle[middle.len() - 1] - middle[0]) / seconds, trials: trials.len() }
    }
}

/// How many calls of this length fill a trial.
pub fn calls_per_trial(seconds: f64) -> usize {
    (TRIAL_SECONDS / seconds.max(1e-9)).ceil() as usize
}

/// Runs rounds of one trial each, until `budget` is spent.
pub fn race(contenders: &[Contender], budget: Duration, ranks: Ranks) -> Vec<Timing> {
    let start = Instant::now();
    let mut trials = vec![Vec::new(); contenders.len()];
    let mut calls = vec![1; contenders.len()];
    let (mut order, mut rng) = (Vec::from_iter(0..contenders.len()), fastrand::Rng::with_seed(0));
    while trials.iter().any(|kept| kept.len() < FEWEST_TRIALS)
        || ranks.largest(start.elapsed().as_secs_f64()) < budget.as_secs_f64()
    {
        // Nobody may always follow the same contender, whose traces stay in the last cache.
        rng.shuffle(&mut order);
        for &at in &order {
            let seconds = contenders[at].trial(calls[at], ranks);
            let enough = calls_per_trial(seconds);
            if 2 * calls[at] > enough {
                trials[at].push(seconds);
            } else {
                calls[at] = enough;
            }
        }
    }
    trials.into_iter().map(Timing::of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outer_quarters_do_not_count() {
        let timing = Timing::of(vec![900.0, 5.0, 0.1, 3.0, 4.0, 4.0, 70.0, 1.0]);
        assert_eq!(timing, Timing { seconds: 4.0, spread: 0.5, trials: 8 });
    }
}
