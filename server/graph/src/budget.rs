//! What a page that is a file may spend on each of its functions.
//!
//! It holds every answer in advance, and both layout and the search for writers grow faster than the
//! function does. The budget counts text and steps, not time, so the same input gives the same page.

/// The smallest functions of a page, up to this many bytes together, are drawn in full.
const TEXT_IN_FULL: usize = 400 << 10;
/// For the searches for writers. The functions of a page share these by their size,
const STEPS_OF_A_PAGE: usize = 2_000_000;
/// and each gets this many more for each of its accesses, up to a limit.
const STEPS_OF_AN_ACCESS: usize = 300;
const MOST_PAID_ACCESSES: usize = 1000;

pub(super) struct Budget {
    /// The bytes of all the functions.
    pub(super) total: usize,
    largest_in_full: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Share {
    /// Otherwise the function has one quick drawing, and only its stuck loads are explained.
    pub(super) is_full: bool,
    /// For the searches for writers.
    pub(super) steps: usize,
}

impl Budget {
    /// `sizes` has the bytes of each function.
    pub(super) fn new(mut sizes: Vec<usize>) -> Budget {
        sizes.sort_unstable();
        let mut left = TEXT_IN_FULL;
        let afford = |&size: &usize| left.checked_sub(size).map(|rest| left = rest).map(|()| size);
        let largest = sizes.iter().map_while(afford).last();
        Budget {
            total: sizes.iter().sum(),
            // A page of one function is in full, whatever its size.
            largest_in_full: largest.or(sizes.first().copied()).unwrap_or(0),
        }
    }

    /// For a function of so many bytes and accesses.
    pub(super) fn share(&self, size: usize, accesses: usize) -> Share {
        let part = size as f64 / self.total as f64;
        let own = STEPS_OF_AN_ACCESS * accesses.min(MOST_PAID_ACCESSES);
        let steps = (STEPS_OF_A_PAGE as f64 * part) as usize + own;
        Share { is_full: size <= self.largest_in_full, steps }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_functions_are_not_drawn_in_full() {
        let sizes = [10, 200_000, 300_000];
        let budget = Budget::new(sizes.to_vec());
        assert_eq!(sizes.map(|it| budget.share(it, 1).is_full), [true, true, false]);
        assert!(Budget::new(vec![5_000_000]).share(5_000_000, 1).is_full);
    }
}
