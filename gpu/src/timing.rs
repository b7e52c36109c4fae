//! The three comparisons of speed. Each contender's figure is its median over rounds in which both take turns.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use sfpack::cuda::{Action, DeviceUnit, Direction, List};
use sfpack::kernel::{Integer, Level, Op, Real, Scalar};
use sfpack::layout::{Index, Layout};
use sfpack::plan::{IndexPlan, Sides, Unit};

use crate::gpu::Gpu;

const ROUNDS: usize = 7;
const CALLS: usize = 10;
/// Far beyond the GPU's cache.
const LARGE_BYTES: usize = 256 << 20;

type Work<'a> = &'a dyn Fn() -> Result<()>;

struct Timer<'a> {
    gpu: &'a Gpu,
    measures: bool,
    ratios: Vec<(f64, String)>,
}

pub fn run(gpu: &Gpu, seed: u64, measures: bool) -> Result<()> {
    let mut timer = Timer { gpu, measures, ratios: Vec::new() };
    timer.suite("Large packs, beside a device-to-device copy of the packed bytes (target 0.8)", Timer::large_packs)?;
    timer.suite("Narrow faces, beside cudaMemcpy2D (target 2)", Timer::narrow_faces)?;
    let heading = "Index lists with a plan, beside one thread for each entry with atomics (target 2)";
    timer.suite(heading, |timer| timer.index_lists(&mut Rng::with_seed(seed)))
}

fn device_unit(layout: Layout, extent: usize, scalar: Scalar) -> DeviceUnit {
    DeviceUnit::new(Arc::new(Unit::new(layout, None, extent as isize, scalar, Level::Portable)))
}

/// The peer's arguments.
#[repr(C)]
struct Plain {
    data: *mut u8,
    packed: *mut u8,
    indices: *mut u8,
    count: i64,
}

fn peer_source(scalar: &str, block: usize, statement: &str) -> String {
    let index = if Index::BITS == 32 { "int" } else { "long long" };
    format!(
        "struct Arguments {{ {scalar} *data, *packed; const {index} *indices; long long count; }};
extern \"C\" __global__ void KERNEL(const Arguments a) {{
  const long long entry = (long long)blockIdx.x * 256 + threadIdx.x;
  if (entry >= a.count) return;
  {scalar} *u = a.data + (long long)a.indices[entry] * {block}, *p = a.packed + entry * {block};
  for (int i = 0; i < {block}; i++) {statement};
}}
"
    )
}

fn pattern(name: &str, count: usize, rng: &mut Rng) -> Vec<Index> {
    let (side, mut next, mut left) = ((count as f64).cbrt() as usize + 1, 0, 0);
    let entry = |i: usize| match name {
        "step" => 3 * i,
        "box" => i % side + (i / side % side + i / side / side * (side + 2)) * (side + 2),
        "runs" => {
            if left == 0 {
                (left, next) = (rng.usize(1..=10), next + rng.usize(1..=10));
            }
            (left, next) = (left - 1, next + 1);
            next
        }
        _ => rng.usize(..count),
    };
    (0..count).map(entry).map(|index| index as Index).collect()
}

impl Timer<'_> {
    fn suite(&mut self, heading: &str, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.measures {
            println!("\n{heading}\n{:<44}{:>11}{:>11}{:>8}", "", "sfpack, us", "peer, us", "ratio");
        }
        body(self)?;
        let ratios = std::mem::take(&mut self.ratios);
        if let Some((worst, name)) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            let mean = (ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            println!("geometric mean {mean:.2}; worst {worst:.2}, for {name}");
        }
        Ok(())
    }

    fn race(&mut self, name: String, contenders: [Work; 2]) -> Result<()> {
        // The first call compiles the kernel and makes its tables.
        contenders.iter().try_for_each(|work| work())?;
        if !self.measures {
            return Ok(());
        }
        let mut times = [[0.0; ROUNDS]; 2];
        for round in 0..ROUNDS {
            for (times, work) in times.iter_mut().zip(contenders) {
                times[round] = self.gpu.time(CALLS, work)?;
            }
        }
        let [ours, peers] = times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!("{name:<44}{:11.1}{:11.1}{:8.2}", ours * 1e6, peers * 1e6, peers / ours);
        self.ratios.push((peers / ours, name));
        Ok(())
    }

    /// Races a pack of `rows` rows of `width` bytes, `pitch` apart, against `peer`.
    fn rows(&mut self, [rows, width, pitch]: [usize; 3], peer: impl Fn(&Gpu, Sides) -> Result<()>) -> Result<()> {
        let (gpu, layout) = (self.gpu, Layout::repeat(rows, pitch as isize, Layout::run(width)));
        let (data, packed, unit) =
            (gpu.zeros(rows * pitch)?, gpu.zeros(rows * width)?, device_unit(layout, rows * pitch, Scalar::Opaque));
        let sides = Sides { data: data.address, packed: packed.address };
        // SAFETY: the arrays hold the rows.
        let ours = || Ok(unsafe { unit.run_stream(Direction::Pack, sides, 1, gpu.stream) }?);
        self.race(format!("{rows} x {width} bytes every {pitch}"), [&ours, &|| peer(gpu, sides)])
    }

    fn large_packs(&mut self) -> Result<()> {
        [32, 40, 64, 96, 256, 1000, 4096].into_iter().try_for_each(|width| {
            let rows = LARGE_BYTES / width;
            // SAFETY: both arrays have that many bytes.
            self.rows([rows, width, 2 * width], |gpu, sides| unsafe {
                gpu.copy(sides.packed, sides.data, rows * width)
            })
        })
    }

    fn narrow_faces(&mut self) -> Result<()> {
        let mut faces =
            [128, 256, 512].into_iter().flat_map(|side| [4, 8, 16, 24].map(|width| [side * side, width, side * 8]));
        // SAFETY: the arrays hold the rows.
        faces
            .try_for_each(|face| self.rows(face, |gpu, sides| unsafe { gpu.copy_rows(sides.packed, sides.data, face) }))
    }

    fn index_lists(&mut self, rng: &mut Rng) -> Result<()> {
        let types = [
            ("double", 8, Scalar::Real(Real::Double)),
            ("float", 4, Scalar::Real(Real::Single)),
            ("unsigned", 4, Scalar::Integer(Integer::U32)),
        ];
        let actions = [
            ("pack", Direction::Pack, Op::Insert, "p[i] = u[i]"),
            ("insert", Direction::Unpack, Op::Insert, "u[i] = p[i]"),
            ("add", Direction::Unpack, Op::Add, "atomicAdd(&u[i], p[i])"),
            ("fetch-add", Direction::Fetch, Op::Add, "p[i] = atomicAdd(&u[i], p[i])"),
        ];
        let (gpu, mut turn) = (self.gpu, 0);
        for (name, count) in ["step", "box", "runs", "random"]
            .into_iter()
            .flat_map(|name| [1_000, 100_000, 1_000_000].map(|count| (name, count)))
        {
            let indices = pattern(name, count, rng);
            let (plan, there) = (IndexPlan::new(&indices, std::iter::once(count))?, gpu.upload(&indices)?);
            let list = List { count, indices: there.address.cast(), plan: Some(&plan), may_repeat: true };
            for (verb, direction, op, statement) in actions.into_iter().flat_map(|action| [action; 2]) {
                turn += 1;
                let ((type_name, size, scalar), block) =
                    (types[turn % 3], [1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 33][turn % 11]);
                let (unit, peer) = (
                    device_unit(Layout::run(size * block), size * block, scalar),
                    gpu.context.load(&peer_source(type_name, block, statement))?,
                );
                let [data, packed] =
                    [plan.layout().bounds().end as usize, count].map(|units| gpu.zeros(units * size * block));
                let (data, packed) = (data?, packed?);
                let sides = Sides { data: data.address, packed: packed.address };
                let plain =
                    Plain { data: data.address, packed: packed.address, indices: there.address, count: count as i64 };
                // SAFETY: the arrays hold the list's units.
                let ours = || Ok(unsafe { unit.run_list(Action { direction, op }, sides, list, gpu.stream) }?);
                // SAFETY: as above.
                let theirs =
                    || Ok(unsafe { gpu.context.launch(peer, count.div_ceil(256) as u32, gpu.stream, &plain) }?);
                self.race(format!("{verb} {type_name}*{block} {name} {count}"), [&ours, &theirs])?;
            }
        }
        Ok(())
    }
}
