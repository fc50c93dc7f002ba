//! A distribution of durations, fine enough for the dashboard's percentiles. Prometheus gets a subset of its bounds.

use std::time::Duration;

/// The upper bounds within each power of ten, in hundredths. None is more than a quarter above the last.
const STEPS: [u64; 16] = [110, 125, 150, 175, 200, 225, 250, 300, 350, 400, 450, 500, 600, 750, 900, 1000];
const DECADES: usize = 8;

/// In nanoseconds, from 1.1 µs to 100 s.
static BOUNDS: [u64; STEPS.len() * DECADES] = {
    let mut bounds = [0; STEPS.len() * DECADES];
    let mut at = 0;
    while at < bounds.len() {
        bounds[at] = STEPS[at % STEPS.len()] * 10_u64.pow(1 + (at / STEPS.len()) as u32);
        at += 1;
    }
    bounds
};

#[derive(Clone)]
pub struct Histogram {
    sum: Duration,
    /// The last one takes what is above all bounds.
    counts: [u64; STEPS.len() * DECADES + 1],
}

impl Default for Histogram {
    fn default() -> Self {
        Self { sum: Duration::ZERO, counts: [0; _] }
    }
}

impl Histogram {
    pub fn observe(&mut self, time: Duration) {
        self.sum += time;
        self.counts[bucket_of(time)] += 1;
    }

    pub fn add(&mut self, other: &Self) {
        self.sum += other.sum;
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
    }

    /// Removes an earlier snapshot of this histogram, leaving what was observed since.
    pub fn subtract(&mut self, earlier: &Self) {
        self.sum -= earlier.sum;
        self.counts.iter_mut().zip(earlier.counts).for_each(|(count, old)| *count -= old);
    }

    pub fn sum(&self) -> Duration {
        self.sum
    }

    pub fn count(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Exact if `bound` is one of the bounds.
    pub fn count_up_to(&self, bound: Duration) -> u64 {
        self.counts[..=bucket_of(bound)].iter().sum()
    }

    /// Takes the observations of a bucket to be spread evenly over it. `None` when there are none at all.
    pub fn quantile(&self, share: f64) -> Option<Duration> {
        let mut rank = (share * self.count() as f64).ceil();
        let mut lower = 0;
        for (&count, upper) in self.counts.iter().zip(BOUNDS.iter().chain(BOUNDS.last())) {
            if count > 0 && rank <= count as f64 {
                let within = (rank - 0.5) / count as f64;
                return Some(Duration::from_nanos(lower + ((upper - lower) as f64 * within) as u64));
            }
            (rank, lower) = (rank - count as f64, *upper);
        }
        None
    }
}

fn bucket_of(time: Duration) -> usize {
    let nanos = u64::try_from(time.as_nanos()).unwrap_or(u64::MAX);
    BOUNDS.partition_point(|&bound| bound < nanos)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(micros: impl IntoIterator<Item = u64>) -> Histogram {
        let mut histogram = Histogram::default();
        micros.into_iter().for_each(|time| histogram.observe(Duration::from_micros(time)));
        histogram
    }

    #[test]
    fn a_bound_belongs_to_its_bucket() {
        let histogram = of([0, 25, 26, 100_000, 100_001, 500_000_000]);
        let up_to = |micros| histogram.count_up_to(Duration::from_micros(micros));
        assert_eq!([up_to(10), up_to(25), up_to(100_000), up_to(100_000_000), histogram.count()], [1, 2, 4, 5, 6]);
    }

    #[test]
    fn a_lone_observation_is_found_within_an_eighth() {
        for micros in (0..170).map(|step| (5.0 * 1.1_f64.powi(step)) as u64) {
            let found = of([micros]).quantile(0.5).unwrap().as_secs_f64() * 1e6;
            assert!((found / micros as f64 - 1.0).abs() <= 0.125, "{found} for {micros}");
        }
        assert_eq!(of([]).quantile(0.5), None);
    }

    #[test]
    fn percentiles_of_a_stretch_ignore_what_came_before() {
        let earlier = of([9_000_000; 500]);
        let mut later = of((1..=1000).map(|step| step * 100));
        later.add(&earlier);
        later.subtract(&earlier);
        let found = [0.5, 0.95, 0.99].map(|share| later.quantile(share).unwrap().as_secs_f64() * 1000.0);
        assert_eq!(found.map(f64::round), [50.0, 95.0, 99.0]);
    }
}
