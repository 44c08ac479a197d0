//! Grows the top of a large tree level by level, on several threads.
//!
//! Each thread has a stretch of the table's rows, and works on its share of every node of the level.
//! So rows and their targets stay in one core's cache, and the threads meet only a few times a level.
//! Whether a tree grows this way depends on the table, never on the number of threads.

use std::mem::take;
use std::ops::Range;

use super::grower::{Bounds, Grower, Open, fill_planes};
use super::shoot::Shoot;
use crate::numeric::parallel::{LONG, spread};
use crate::trees::histogram::{Histogram, add, subtract};
use crate::trees::partition::{partition, separate};
use crate::trees::sampling::Generator;
use crate::trees::targets::Targets;

/// Less than this is done before another thread has woken up.
const CELLS_PER_THREAD: usize = 200_000;
/// Smaller nodes are finished at once. That also keeps the waiting histograms smaller than the table.
const LEAST_ROWS: usize = 2048;

impl Grower<'_> {
    pub(super) fn grows_in_waves(&self, targets: &Targets) -> bool {
        self.subtracts(targets) && self.useful_threads() >= 2
    }

    fn useful_threads(&self) -> usize {
        (self.rows.len() * self.columns.len() / CELLS_PER_THREAD).min(self.rows.len() / LEAST_ROWS)
    }

    fn threads(&self) -> usize {
        self.useful_threads().min(rayon::current_num_threads())
    }

    pub(super) fn is_large(&self, node: &Open) -> bool {
        self.rows_of(node.shoot as usize).len() >= LEAST_ROWS
    }

    pub(super) fn fill_root(&mut self, targets: &Targets, root: &mut Open) {
        let place = self.place_in_pool(targets);
        self.fill_all(targets, &[(place as usize, 0..self.rows.len())]);
        root.histograms = Some(place);
    }

    pub(super) fn grow_in_waves(
        &mut self,
        targets: &Targets,
        bounds: &Bounds,
        mut open: Vec<Open>,
        rng: &mut Generator,
    ) {
        while !open.is_empty() {
            let (mut wave, mut small): (Vec<_>, Vec<_>) =
                take(&mut open).into_iter().partition(|node| self.is_large(node));
            self.grow_depth_first(targets, bounds, &mut small, rng);
            wave.retain_mut(|node| self.divide(targets, bounds, node, rng));
            wave.sort_unstable_by_key(|node| self.shoots[node.shoot as usize].rows.start);
            self.part_wave(targets, bounds, wave, &mut open);
        }
    }

    /// [`Self::part`] for several nodes, in order of their rows.
    pub(super) fn part_wave(
        &mut self,
        targets: &Targets,
        bounds: &Bounds,
        wave: Vec<Open>,
        open: &mut Vec<Open>,
    ) {
        let left_rows = self.partition_all(&wave);
        let open_children = |(node, left_rows)| self.open_children(targets, bounds, node, left_rows, open);
        let jobs: Vec<_> = wave.into_iter().zip(left_rows).filter_map(open_children).collect();
        self.fill_all(targets, &jobs.iter().map(|job| (job.part, job.rows.clone())).collect::<Vec<_>>());
        for job in jobs {
            let [whole, part] = job.sets(&mut self.pool);
            subtract(whole, part, &self.columns);
            self.unused.extend(job.leftover());
        }
    }

    /// The part of a node's list that holds one thread's rows.
    fn share(&self, node: &Range<usize>, thread: usize, threads: usize) -> Range<usize> {
        let [start, end] = [thread, thread + 1].map(|thread| {
            let first = self.table.rows() * thread / threads;
            node.start + self.rows[node.clone()].partition_point(|&row| (row as usize) < first)
        });
        start..end
    }

    /// Parts the rows of nodes that are in order of their rows, and returns how many of each went left.
    fn partition_all(&mut self, wave: &[Open]) -> Vec<usize> {
        let threads = self.threads();
        let shoots: Vec<_> = wave.iter().map(|node| &self.shoots[node.shoot as usize]).collect();
        if threads == 1 {
            let part = |shoot: &&Shoot| {
                partition(
                    &mut self.rows[shoot.rows.clone()],
                    &mut self.spare_rows,
                    self.columns[shoot.cut.feature as usize],
                    shoot.cut,
                )
            };
            return shoots.iter().map(part).collect();
        }
        let shares: Vec<Vec<_>> = shoots
            .iter()
            .map(|shoot| (0..threads).map(|thread| self.share(&shoot.rows, thread, threads)).collect())
            .collect();
        let rows = deal(&mut self.rows, shares.iter().flatten().cloned(), threads);
        let mut spares = deal(&mut self.spare_rows, shares.iter().flatten().cloned(), threads);
        // Each spare list gets the rows that go right, and then those that go left.
        let part = |(rows, spares): (Vec<&mut [u32]>, &mut Vec<&mut [u32]>)| {
            let part = |((rows, spare), shoot): ((&mut [u32], &mut &mut [u32]), &&Shoot)| {
                let left = separate(rows, spare, self.columns[shoot.cut.feature as usize], shoot.cut);
                spare[rows.len() - left..].copy_from_slice(&rows[..left]);
                left
            };
            rows.into_iter().zip(spares).zip(&shoots).map(part).collect::<Vec<usize>>()
        };
        let lefts: Vec<_> = spread(rows.into_iter().zip(&mut spares), LONG, part);

        let mut places = Vec::new();
        for (node, shares) in shares.iter().enumerate() {
            let lefts = lefts.iter().map(|lefts| lefts[node]);
            let rights = lefts.clone().zip(shares).map(|(left, share)| share.len() - left);
            let mut end = shares[0].start;
            for length in lefts.chain(rights) {
                places.push(end..end + length);
                end += length;
            }
        }
        spread(
            deal(&mut self.rows, places, threads).into_iter().zip(spares),
            LONG,
            |(mut places, spares)| {
                for ([left, right], spare) in places.as_chunks_mut().0.iter_mut().zip(spares) {
                    left.copy_from_slice(&spare[right.len()..]);
                    right.copy_from_slice(&spare[..right.len()]);
                }
            },
        );
        (0..wave.len()).map(|node| lefts.iter().map(|lefts| lefts[node]).sum()).collect()
    }

    /// Fills each of these places in the pool from its range of the row list.
    fn fill_all(&mut self, targets: &Targets, jobs: &[(usize, Range<usize>)]) {
        if jobs.is_empty() {
            return;
        }
        let threads = self.threads();
        let mut places: Vec<Vec<usize>> = vec![jobs.iter().map(|job| job.0).collect()];
        places.extend(
            (1..threads).map(|_| jobs.iter().map(|_| self.place_in_pool(targets) as usize).collect()),
        );
        let mut borrow =
            |places: &Vec<usize>| places.iter().map(|&place| take(&mut self.pool[place])).collect();
        let mut sets: Vec<Vec<Vec<Histogram>>> = places.iter().map(&mut borrow).collect();
        spread(sets.iter_mut().enumerate(), LONG, |(thread, sets)| {
            for (set, (_, node)) in sets.iter_mut().zip(jobs) {
                fill_planes(
                    set,
                    self.table,
                    &self.columns,
                    targets,
                    &self.rows[self.share(node, thread, threads)],
                );
            }
        });
        let (sums, parts) = sets.split_first_mut().expect("there is a thread");
        let cycles = 100 * self.columns.len() * jobs.len() * parts.len();
        spread(sums.iter_mut().enumerate(), cycles, |(job, sum)| {
            parts.iter().for_each(|parts| add(sum, &parts[job], &self.columns));
        });
        for (&place, set) in places.iter().flatten().zip(sets.into_iter().flatten()) {
            self.pool[place] = set;
        }
        self.unused.extend(places[1..].iter().flatten().map(|&place| place as u32));
    }
}

/// Cuts ascending ranges out of a list, and deals them out to the threads in turn.
fn deal(
    mut list: &mut [u32],
    ranges: impl IntoIterator<Item = Range<usize>>,
    threads: usize,
) -> Vec<Vec<&mut [u32]>> {
    let mut hands: Vec<Vec<&mut [u32]>> = (0..threads).map(|_| Vec::new()).collect();
    let mut done = 0;
    for (turn, range) in ranges.into_iter().enumerate() {
        let piece;
        (piece, list) = list[range.start - done..].split_at_mut(range.len());
        hands[turn % threads].push(piece);
        done = range.end;
    }
    hands
}
