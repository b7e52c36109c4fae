//! The results as an SVG plot. It has no background, and colours that read on light and dark pages.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::combinators::WithKeyPoints;
use plotters::coord::types::RangedCoordi32;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::mode::{MEMCPY, SFPACK, Suite};
use super::results::{Entry, Measurement, distinct, geometric_mean};
use super::sizes::Step;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Axis = WithKeyPoints<RangedCoordi32>;

const INK: RGBColor = RGBColor(0x76, 0x7d, 0x87);
/// By a contender's place in its measurement. People who confuse red and green can tell them apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0x2b, 0x8c, 0xe6), RGBColor(0xe0, 0x6c, 0x1a), RGBColor(0x14, 0xa3, 0x85), RGBColor(0xb5, 0x6f, 0xc9)];
/// Axes count in hundredths of a doubling, or of a row.
const UNIT: i32 = 100;

struct Series<'a> {
    name: &'a str,
    colour: RGBColor,
    /// The number of a step or a case, and the value there.
    points: Vec<(i32, f64)>,
}

/// Each suite by size on the left, and the first suite by case on the right.
pub fn svg(title: &str, all: &[Measurement]) -> Result<String> {
    let rows_of = |suite| (suite, all.iter().filter(|row| row.mode.suite() == suite).collect::<Vec<_>>());
    let suites: Vec<_> = Suite::ALL.map(rows_of).into_iter().filter(|(_, rows)| !rows.is_empty()).collect();
    let cases = distinct(suites[0].1.iter().map(|row| row.case.as_str()));
    let height = (140 + 19 * cases.len()).max(160 + 200 * suites.len());

    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (1000, height as u32)).into_drawing_area();
        // XML has no way to hold these.
        let title = title.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        let (left, right) = page.titled(&title, font(22))?.margin(8, 0, 0, 0).split_horizontally(490);
        for ((suite, rows), area) in suites.iter().zip(left.split_evenly((suites.len(), 1))) {
            by_size(&area, *suite, rows)?;
        }
        by_case(&right, suites[0].0, &suites[0].1, &cases)?;
        page.present()?;
    }
    Ok(svg)
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn place(value: f64) -> i32 {
    (value.log2() * f64::from(UNIT)).round() as i32
}

/// The whole doublings that hold these values.
fn logarithmic(values: impl Iterator<Item = f64>) -> Axis {
    let (low, high) = values.map(place).fold((i32::MAX, i32::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (low, high) = (low.div_euclid(UNIT), high.div_euclid(UNIT) + 1);
    (low * UNIT..high * UNIT).with_key_points((low..=high).map(|at| at * UNIT).collect())
}

fn doubling(at: &i32) -> String {
    2f64.powi(at / UNIT).to_string()
}

/// For each contender, the geometric mean of `value` over the rows that share a `key`.
fn series<'a>(
    rows: &[&'a Measurement],
    key: impl Fn(&Measurement) -> usize,
    value: impl Fn(&Measurement, &Entry) -> Option<f64>,
) -> Vec<Series<'a>> {
    let mut keys = distinct(rows.iter().map(|row| key(row)));
    keys.sort();
    let names = distinct(rows.iter().flat_map(|row| &row.entries).map(|entry| entry.contender.as_str()));
    let of_contender = |(name, &colour)| {
        let mean = |&at: &usize| {
            let values = rows.iter().filter(|row| key(row) == at).filter_map(|row| value(row, row.entry(name)?));
            Some((at as i32, geometric_mean(values)?))
        };
        Series { name, colour, points: keys.iter().filter_map(mean).collect() }
    };
    names.into_iter().zip(COLOURS.iter().cycle()).map(of_contender).filter(|line| !line.points.is_empty()).collect()
}

fn ratio(row: &Measurement, entry: &Entry) -> Option<f64> {
    row.ratio(&entry.contender).filter(|_| entry.contender != SFPACK && entry.contender != MEMCPY)
}

fn values<'a>(series: &'a [Series]) -> impl Iterator<Item = f64> + 'a {
    series.iter().flat_map(|line| &line.points).map(|&(_, value)| value)
}

/// Draws a caption and a legend, and gives the rest of the area.
fn heading<'a>(area: &Area<'a>, caption: &str, series: &[Series]) -> Result<Area<'a>> {
    let left = Pos::new(HPos::Left, VPos::Center);
    area.draw_text(caption, &font(17).pos(left), (44, 12))?;
    for (line, x) in series.iter().zip((48..).step_by(90)) {
        area.draw(&Circle::new((x, 32), 4, line.colour.filled()))?;
        area.draw_text(line.name, &font(15).pos(left), (x + 9, 32))?;
    }
    Ok(area.margin(46, 4, 0, 24))
}

fn by_size(area: &Area, suite: Suite, rows: &[&Measurement]) -> Result<()> {
    let step = |row: &Measurement| row.step.0;
    let bandwidth = |row: &Measurement, entry: &Entry| Some(row.bandwidth(entry));
    let (caption, series) = match suite {
        Suite::Local => ("Pack and unpack, GB/s", series(rows, step, bandwidth)),
        Suite::Pipeline => ("Pack in segments, speed over one piece", series(rows, step, ratio)),
        Suite::Messages => ("Send to self, GB/s", series(rows, step, bandwidth)),
    };
    let steps = || rows.iter().map(|row| row.step.0 as i32 * UNIT);
    let (first, last) = (steps().min().unwrap_or(0), steps().max().unwrap_or(0));
    let sizes =
        (first - UNIT / 2..last + UNIT / 2).with_key_points((first..=last).step_by(2 * UNIT as usize).collect());

    let area = heading(area, caption, &series)?;
    let mut chart = ChartBuilder::on(&area)
        .x_label_area_size(38)
        .y_label_area_size(44)
        .build_cartesian_2d(sizes, logarithmic(values(&series)))?;
    grid(&mut chart, "packed bytes", &|at| Step((at / UNIT) as usize).to_string(), &doubling)?;
    // sfpack's line lies on top.
    for line in series.iter().rev() {
        let points: Vec<_> = line.points.iter().map(|&(step, value)| (step * UNIT, place(value))).collect();
        chart.draw_series(points.iter().map(|&point| Circle::new(point, 3, line.colour.filled())))?;
        chart.draw_series([PathElement::new(points, line.colour.stroke_width(2))])?;
    }
    Ok(())
}

fn by_case(area: &Area, suite: Suite, rows: &[&Measurement], cases: &[&str]) -> Result<()> {
    // The first case is at the top.
    let upwards: Vec<_> = cases.iter().rev().collect();
    let series = series(rows, |row| upwards.iter().position(|&&case| case == row.case).expect("it is listed"), ratio);
    let caption = match suite {
        Suite::Local => "Pack and unpack, sfpack's speed over that of",
        Suite::Pipeline => "Pack in segments, speed over one piece",
        Suite::Messages => "Send to self, sfpack's speed over that of",
    };
    let (bottom, top) = (-UNIT * 2 / 3, cases.len() as i32 * UNIT - UNIT / 3);
    let names = (bottom..top).with_key_points((0..top).step_by(UNIT as usize).collect());

    let area = heading(area, caption, &series)?;
    let mut chart = ChartBuilder::on(&area)
        .x_label_area_size(38)
        .y_label_area_size(140)
        .build_cartesian_2d(logarithmic(values(&series).chain([1.0])), names)?;
    let times = |at: &i32| doubling(at) + "×";
    grid(&mut chart, "geometric mean over sizes", &times, &|at| upwards[(at / UNIT) as usize].to_string())?;
    chart.draw_series([PathElement::new([(0, bottom), (0, top)], INK.stroke_width(2))])?;
    for line in &series {
        let dot = |&(case, value): &(i32, f64)| Circle::new((place(value), case * UNIT), 4, line.colour.filled());
        chart.draw_series(line.points.iter().map(dot))?;
    }
    Ok(())
}

fn grid(
    chart: &mut ChartContext<SVGBackend, Cartesian2d<Axis, Axis>>,
    x_title: &str,
    x_label: &dyn Fn(&i32) -> String,
    y_label: &dyn Fn(&i32) -> String,
) -> Result<()> {
    let mut mesh = chart.configure_mesh();
    mesh.bold_line_style(INK.mix(0.25)).light_line_style(TRANSPARENT).axis_style(TRANSPARENT).label_style(font(15));
    Ok(mesh.x_desc(x_title).x_label_formatter(x_label).y_label_formatter(y_label).draw()?)
}
