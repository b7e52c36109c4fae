//! Progress on standard error: a bar on a terminal, and otherwise a line for each item.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar over `len` items, which are `noun`.
pub fn bar(len: usize, noun: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!("{{bar:30}} {{pos}}/{{len}} {noun}, {{elapsed}}: {{wide_msg}}"))?;
    Ok(ProgressBar::new(len as u64).with_style(style).with_finish(ProgressFinish::AndClear))
}

/// Names the item that starts now.
pub fn announce(bar: &ProgressBar, name: &str) {
    if bar.is_hidden() {
        eprintln!("[{}/{}] {name}", bar.position() + 1, bar.length().unwrap_or_default());
    }
    bar.set_message(name.to_owned());
}
