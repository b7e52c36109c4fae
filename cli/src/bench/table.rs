//! The results as text.

use std::fmt::Write;

use anyhow::Result;

use super::counters;
use super::mode::{MEMCPY, Mode, SFPACK, Suite};
use super::results::{Measurement, distinct, geometric_mean};
use super::sizes::CLASSES;

/// How many of the worst cases are named for each peer.
const WORST: usize = 3;
const LABEL: usize = 30;

fn cell(value: Option<f64>, width: usize) -> String {
    value.map_or_else(|| format!("{:>width$}", "-"), |value| format!("{value:>width$.2}"))
}

/// One measurement: each contender's bandwidth, spread and counters.
pub fn detail(measurement: &Measurement) -> String {
    let Measurement { case, mode, bytes, .. } = measurement;
    let mut text = format!("{case:<20} {mode:<11} {bytes:>8} B");
    for entry in &measurement.entries {
        let (bandwidth, percent) = (measurement.bandwidth(entry), 50.0 * entry.timing.spread);
        text += &format!("  {} {bandwidth:6.2} ±{percent:2.0}%", entry.contender);
    }
    for entry in measurement.entries.iter().filter(|entry| entry.counts.iter().any(Option::is_some)) {
        text += &format!("\n    {:<8} per call:", entry.contender);
        for (name, count) in counters::NAMES.iter().zip(entry.counts) {
            text += &format!(" {} {name}", cell(count, 12));
        }
    }
    text
}

/// The means of each case and of all cases, and the worst ones, which `again` measures a second time.
pub fn summary(all: &[Measurement], mut again: impl FnMut(&Measurement) -> Result<Measurement>) -> Result<String> {
    let mut text = String::new();
    for suite in Suite::ALL {
        let rows: Vec<_> = all.iter().filter(|row| row.mode.suite() == suite).collect();
        if rows.is_empty() {
            continue;
        }
        let peers = distinct(rows.iter().flat_map(|row| &row.entries[1..]).map(|entry| entry.contender.as_str()));
        writeln!(text, "\n{}\n", suite.heading())?;
        means(&mut text, suite, &rows, &peers)?;
        for peer in peers.into_iter().filter(|&peer| peer != MEMCPY) {
            let mut ranked: Vec<_> = rows.iter().filter_map(|&row| Some((row.ratio(peer)?, row))).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            let below = ranked.iter().filter(|(ratio, _)| *ratio < 1.0).count();
            writeln!(text, "\n{peer}: {below} of {} are below 1. The worst:", ranked.len())?;
            for (ratio, row) in ranked.into_iter().take(WORST) {
                let second = cell(again(row)?.ratio(peer), 0);
                writeln!(
                    text,
                    "  {:<20} {:<11} {:>4} {ratio:6.2}, measured again {second}",
                    row.case, row.mode, row.step
                )?;
            }
        }
    }
    Ok(text)
}

fn means(text: &mut String, suite: Suite, rows: &[&Measurement], peers: &[&str]) -> Result<()> {
    write!(text, "{:<LABEL$}{:>7}{:>7}", "geometric means", "GB/s", "spread")?;
    for peer in peers {
        write!(text, "{peer:>8}")?;
    }
    // The first peer matters most, so it also gets a column for each size class.
    let by_class = if suite == Suite::Pipeline { None } else { peers.first() };
    let mut classes = distinct(rows.iter().map(|row| row.step.class()));
    classes.sort_unstable();
    if let Some(peer) = by_class {
        write!(text, "  | {peer}:")?;
        classes.iter().try_for_each(|&class| write!(text, "{:>9}", CLASSES[class]))?;
    }
    writeln!(text)?;

    let mut line = |label: &str, keep: &dyn Fn(&Measurement) -> bool| -> Result<()> {
        let kept: Vec<_> = rows.iter().filter(|row| keep(row)).collect();
        let mut spreads: Vec<_> = kept.iter().map(|row| row.entries[0].timing.spread).collect();
        spreads.sort_by(f64::total_cmp);
        let Some(spread) = spreads.get(spreads.len() / 2) else { return Ok(()) };
        let bandwidth = geometric_mean(kept.iter().filter_map(|row| Some(row.bandwidth(row.entry(SFPACK)?))));
        write!(text, "{label:<LABEL$}{}{:>7}", cell(bandwidth, 7), format!("±{:.1}%", 50.0 * spread))?;
        for peer in peers {
            *text += &cell(geometric_mean(kept.iter().filter_map(|row| row.ratio(peer))), 8);
        }
        if let Some(peer) = by_class {
            write!(text, "  | {:1$}", "", peer.len() + 1)?;
            for &class in &classes {
                let ratios = kept.iter().filter(|row| row.step.class() == class).filter_map(|row| row.ratio(peer));
                *text += &cell(geometric_mean(ratios), 9);
            }
        }
        Ok(writeln!(text)?)
    };
    let mut modes: Vec<Mode> = distinct(rows.iter().map(|row| row.mode));
    modes.sort();
    for case in distinct(rows.iter().map(|row| &row.case)) {
        if suite == Suite::Local {
            for &mode in &modes {
                line(&format!("{case} {mode}"), &|row| row.case == *case && row.mode == mode)?;
            }
        } else {
            line(case, &|row| row.case == *case)?;
        }
    }
    for &mode in modes.iter().filter(|_| modes.len() > 1) {
        line(&format!("all {mode}"), &|row| row.mode == mode)?;
    }
    for (class, name) in CLASSES.iter().enumerate() {
        line(&format!("all {name}"), &|row| row.step.class() == class)?;
    }
    line("all", &|_| true)
}
