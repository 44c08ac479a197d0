//! Work spread over threads, with the results in order.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use crate::{Block, RowWriter};

/// Runs `work` on each item in the current thread pool, and gives each result to `take` in order, on the calling
/// thread. Only a few items are in memory at once, and a single item wakes no other thread.
pub fn map_in_order<I: Send, T: Send, E>(
    items: impl IntoIterator<Item = Result<I, E>>,
    work: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut items = items.into_iter().fuse();
    let start: Vec<_> = items.by_ref().take(2).collect();
    let threads = if start.len() < 2 { 1 } else { rayon::current_num_threads() };
    let mut items = start.into_iter().chain(items);
    if threads == 1 {
        return items.try_for_each(|item| take(work(item?)));
    }
    rayon::in_place_scope_fifo(|scope| {
        let (work, mut answers) = (&work, VecDeque::new());
        loop {
            for item in items.by_ref().take(2 * threads + 1 - answers.len()) {
                let (item, (answer, answered)) = (item?, mpsc::channel());
                // Nobody listens after an error.
                scope.spawn_fifo(move |_| _ = answer.send(work(item)));
                answers.push_back(answered);
            }
            // No answer means that a worker panicked, which the scope passes on.
            let Some(result) = answers.pop_front().and_then(wait) else { return Ok(()) };
            take(result)?;
        }
    })
}

/// A caller that is itself one of the pool's threads works while it waits.
fn wait<T>(answered: Receiver<T>) -> Option<T> {
    loop {
        match answered.try_recv() {
            Err(TryRecvError::Empty) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
            Err(TryRecvError::Empty) => return answered.recv().ok(),
            answer => return answer.ok(),
        }
    }
}

/// [`map_in_order`] for results that are rows: `fill` puts an item's rows in a block, which is encoded on the same
/// thread, and `take` gets whatever else it returns, such as counts.
pub fn write_in_order<I: Send, T: Send, E: From<io::Error> + Send>(
    items: impl IntoIterator<Item = Result<I, E>>,
    out: &mut dyn RowWriter,
    fill: impl Fn(I, &mut Block) -> Result<T, E> + Sync,
    mut take: impl FnMut(T),
) -> Result<(), E> {
    let empty = out.block();
    let work = |item| {
        let mut block = empty.clone();
        let rest = fill(item, &mut block)?;
        block.seal()?;
        Ok((block, rest))
    };
    map_in_order(items, work, |done: Result<_, E>| {
        let (block, rest) = done?;
        take(rest);
        Ok(out.append(block)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_stop_at_an_error_in_any_pool() {
        let run = || {
            let mut seen = Vec::new();
            let items = (0..500u64).map(|n| if n == 400 { Err(n) } else { Ok(n) });
            let slow = |n: u64| (0..n * 37 % 1000).fold(n, |same, _| std::hint::black_box(same));
            let ended = map_in_order(items, slow, |n| {
                seen.push(n);
                Ok(())
            });
            assert_eq!(ended, Err(400));
            assert!(seen.len() > 380 && seen.iter().copied().eq(0..seen.len() as u64));
        };
        run();
        for threads in [1, 2, 5] {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run);
        }
    }
}
