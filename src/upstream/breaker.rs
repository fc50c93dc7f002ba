//! Stops calls to a shop that is down, and lets one through now and then to notice its return.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// In a row: any answer of a running shop, to any caller, starts the count again.
const OUTAGES_TO_OPEN: u32 = 10;
const BETWEEN_TRIALS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Breaker {
    outages: AtomicU32,
    next_trial: Mutex<Option<Instant>>,
}

impl Breaker {
    pub fn is_open(&self) -> bool {
        self.outages.load(Relaxed) >= OUTAGES_TO_OPEN
    }

    /// Refuses with the time until the next trial.
    pub fn admit(&self) -> Result<(), Duration> {
        if !self.is_open() {
            return Ok(());
        }
        let (mut next_trial, now) = (self.next_trial.lock(), Instant::now());
        if let Some(later) = next_trial.filter(|&trial| trial > now) {
            return Err(later - now);
        }
        *next_trial = Some(now + BETWEEN_TRIALS);
        Ok(())
    }

    pub fn record_answer(&self, upstream: &str) {
        // The load keeps a healthy shop's counter from bouncing between cores.
        if self.outages.load(Relaxed) > 0 && self.outages.swap(0, Relaxed) >= OUTAGES_TO_OPEN {
            tracing::info!(upstream, "the shop answers again");
        }
    }

    pub fn record_outage(&self, upstream: &str) {
        let mut next_trial = self.next_trial.lock();
        let counted =
            self.outages.fetch_update(Relaxed, Relaxed, |count| (count < OUTAGES_TO_OPEN).then_some(count + 1));
        if counted == Ok(OUTAGES_TO_OPEN - 1) {
            *next_trial = Some(Instant::now() + BETWEEN_TRIALS);
            tracing::warn!(upstream, "the shop is down; calls are refused until a trial succeeds");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn opens_on_an_unbroken_run_and_admits_one_trial_at_a_time() {
        let breaker = Breaker::default();
        let outages = |count| (0..count).for_each(|_| breaker.record_outage("shop"));
        outages(OUTAGES_TO_OPEN - 1);
        breaker.record_answer("shop");
        outages(OUTAGES_TO_OPEN - 1);
        assert_eq!(breaker.admit(), Ok(()));
        outages(1);
        assert_eq!(breaker.admit(), Err(BETWEEN_TRIALS));

        tokio::time::advance(BETWEEN_TRIALS).await;
        assert_eq!([breaker.admit(), breaker.admit()], [Ok(()), Err(BETWEEN_TRIALS)]);
        breaker.record_answer("shop");
        assert_eq!(breaker.admit(), Ok(()));
    }
}
