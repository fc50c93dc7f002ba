//! A checkout's stages, as a state machine without I/O. Times are in Unix time.

use crate::platform::commerce::Placed;

/// How long after `writeTimeout` an order that the shop does not list may still turn up.
const AFTERMATH_SECONDS: u64 = 5 * 60;

#[derive(Clone)]
pub enum Stage {
    Open,
    /// The figures have changed by themselves. A call that orders must not be the first to learn of it.
    Changed,
    /// The buyer has been sent to the page.
    HandedOver,
    /// One call has claimed the order. It has stored what came of it by `until`, unless it has died.
    Sending {
        until: u64,
    },
    /// The order was sent and not confirmed. `writeTimeout` has passed at `until`.
    Unknown {
        until: u64,
    },
    Placed(Placed),
    /// It was unknown, and the shop has turned out to have no such order.
    NotPlaced,
    Canceled,
}

pub enum Event {
    /// The caller has been shown the figures, by `get_checkout` or `update_checkout`.
    Shown,
    HandOver,
    /// The shop's figures are not the reviewed ones, and nothing was ordered.
    Differs,
    Claim {
        until: u64,
    },
    /// It is certain that the claimed order was not placed.
    Release,
    Doubt {
        until: u64,
    },
    Found(Placed),
    /// A lookup under a live login lists no such order.
    Absent {
        now: u64,
    },
    Cancel,
}

impl Stage {
    /// An event that does not apply changes nothing.
    pub fn after(self, event: Event) -> Self {
        let is_sending = matches!(self, Self::Sending { .. });
        match (&self, event) {
            (_, Event::Found(placed)) => Self::Placed(placed),
            (Self::Changed, Event::Shown) | (Self::Sending { .. }, Event::Release) => Self::Open,
            (_, Event::HandOver) if self.is_open() => Self::HandedOver,
            (_, Event::Cancel) if self.is_open() => Self::Canceled,
            (_, Event::Claim { until }) if self.is_open() => Self::Sending { until },
            (_, Event::Differs) if self.is_open() || is_sending => Self::Changed,
            (_, Event::Doubt { until }) if self.is_open() || is_sending => Self::Unknown { until },
            (Self::Unknown { until }, Event::Absent { now }) if now >= until + AFTERMATH_SECONDS => Self::NotPlaced,
            _ => self,
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Open | Self::Changed | Self::HandedOver)
    }

    /// Whether its order has been claimed, whatever came of that.
    pub fn was_sent(&self) -> bool {
        !self.is_open() && !matches!(self, Self::Canceled)
    }

    pub fn is_unknown(&self, now: u64) -> bool {
        matches!(self, Self::Unknown { .. }) || matches!(self, Self::Sending { until } if *until <= now)
    }
}

#[cfg(test)]
mod tests {
    use std::mem::discriminant;

    use super::*;

    fn events() -> [Event; 9] {
        use Event::{Absent, Cancel, Claim, Differs, Doubt, Found, HandOver, Release, Shown};
        let found = Found(Placed::default());
        [Shown, HandOver, Differs, Claim { until: 9 }, Release, Doubt { until: 9 }, found, Absent { now: 1000 }, Cancel]
    }

    #[test]
    fn an_order_that_may_exist_can_never_be_claimed_again() {
        for start in [Stage::Unknown { until: 9 }, Stage::Placed(Placed::default()), Stage::NotPlaced, Stage::Canceled]
        {
            for first in 0..events().len() {
                for second in events() {
                    let end = start.clone().after(events().into_iter().nth(first).unwrap()).after(second);
                    assert!(!end.is_open() && !matches!(end, Stage::Sending { .. }));
                }
            }
        }
    }

    #[test]
    fn an_unknown_order_ends_only_five_minutes_after_the_write_timeout() {
        let at = |now| discriminant(&Stage::Unknown { until: 100 }.after(Event::Absent { now }));
        assert_eq!([at(399), at(400)], [Stage::Unknown { until: 0 }, Stage::NotPlaced].map(|it| discriminant(&it)));
    }
}
