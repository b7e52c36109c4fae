//! Random lists of positions, in the patterns that plans look for and some that they must not mistake.

use crate::random::Random;

/// `len` positions in one pattern, of which the lowest is 0.
pub fn pattern(random: &mut Random, len: usize) -> Vec<isize> {
    let walk = |random: &mut Random, step: &dyn Fn(&mut Random) -> isize| -> Vec<isize> {
        let mut position = 0;
        (0..len).map(|_| (position += step(random), position).1).collect()
    };
    let mut list = match random.below(9) {
        0 => {
            let step = random.pick(&[-70, -3, -2, -1, 0, 1, 2, 3, 4, 5, 8, 17]);
            walk(random, &|_| step)
        }
        // A box, its transposes and its mirror images; now and then one whose rows overlap.
        1 | 2 => {
            let (mut dimensions, mut step, mut cells) = (Vec::new(), random.pick(&[1, 1, 1, 2]), 1);
            while cells < len {
                let count = (1 + random.size(40)).min(len.div_ceil(cells)) as isize;
                dimensions.push((count, if random.one_in(5) { -step } else { step }));
                step = step * count + random.within(-1..=4) * random.pick(&[1, step]);
                cells *= count as usize;
            }
            if random.one_in(2) {
                random.shuffle(&mut dimensions);
            }
            let digit = |(rest, sum), &(count, step): &(isize, isize)| (rest / count, sum + rest % count * step);
            (0..len as isize).map(|i| dimensions.iter().fold((i, 0), digit).1).collect()
        }
        // Short and long runs.
        3 | 4 => {
            let (mean, back) = (random.pick(&[2, 3, 6, 20, 100]), random.pick(&[0, 0, -40, -300]));
            walk(random, &|random| if random.one_in(mean) { random.within(back + 2..=30) } else { 1 })
        }
        // A dense sorted subset, perhaps with a few long gaps or repeats.
        5 => {
            let (gap, rare) = (random.within(2..=5), random.pick(&[1, 1, 0, 40, 5000]));
            walk(random, &|random| if random.one_in(len / 2 + 1) { rare } else { random.within(1..=gap) })
        }
        6 => {
            let mut motif: Vec<_> = (0..1 + random.size(12)).map(|_| random.within(0..=15)).collect();
            if random.one_in(2) {
                motif.sort_unstable();
                motif.dedup();
            }
            let stride = random.pick(&[-16, 0, 5, 16, 16, 23, motif[motif.len() - 1] + 1 - motif[0]]);
            (0..len).map(|i| motif[i % motif.len()] + (i / motif.len()) as isize * stride).collect()
        }
        7 => {
            let targets = random.size(4 * len);
            (0..len).map(|_| random.below(targets) as isize).collect()
        }
        _ => {
            let mut list = walk(random, &|_| 1);
            random.shuffle(&mut list);
            list
        }
    };
    if random.one_in(8) {
        list[random.below(len)] += random.pick(&[-1, 1]);
    }
    let lowest = *list.iter().min().unwrap();
    list.iter().map(|position| position - lowest).collect()
}

/// Up to `most` positions, and the lengths of the ranks that hold them. Ranks may share positions.
pub fn ranks(random: &mut Random, most: usize) -> (Vec<isize>, Vec<usize>) {
    let count = random.pick(&[1, 1, 2, 3, 7]).min(most);
    let (mut list, mut lengths) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let len = if random.one_in(2) { random.size(most / count) } else { 1 + random.below(most / count) };
        let next = list.last().map_or(0, |last| last + 1);
        let start = random.pick(&[0, 3, next, next, next + 5000]);
        list.extend(pattern(random, len).iter().map(|position| start + position));
        lengths.extend(random.one_in(8).then_some(0).into_iter().chain([len]));
    }
    (list, lengths)
}
