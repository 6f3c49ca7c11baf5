//! Many compilations at once.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// The work may parse IR, and the parser recurses.
const STACK_SIZE: usize = 16 << 20;

/// Does `work` for each item, on one thread for each core, and gives the results in the items' order.
/// `progress` runs on the calling thread as each one ends, with the number that are done.
///
/// The threads are its own, since they mostly wait, and would keep a shared pool from other work.
pub fn on_all_cores<Item: Sync, Outcome: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Outcome + Sync,
    mut progress: impl FnMut(usize, &Item, &Outcome),
) -> Vec<Outcome> {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let (next, work) = (&AtomicUsize::new(0), &work);
    let mut outcomes = Vec::with_capacity(items.len());
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 0..cores.min(items.len()) {
            let sender = sender.clone();
            let worker = move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(index) else { break };
                    _ = sender.send((index, work(item)));
                }
            };
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            builder.spawn_scoped(scope, worker).expect("the system gives one thread for each core");
        }
        drop(sender);
        for (index, outcome) in receiver {
            progress(outcomes.len() + 1, &items[index], &outcome);
            outcomes.push((index, outcome));
        }
    });
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

#[cfg(test)]
mod tests {
    use super::on_all_cores;

    #[test]
    fn results_keep_their_order_and_progress_counts_up() {
        let (items, mut counts) = (Vec::from_iter(0..50), Vec::new());
        let doubled = on_all_cores(&items, |item| 2 * item, |done, _, _| counts.push(done));
        assert_eq!(doubled, Vec::from_iter((0..100).step_by(2)));
        assert_eq!(counts, Vec::from_iter(1..=50));
    }
}
