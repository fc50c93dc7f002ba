//! What unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(20_270_102), failure_persistence: None, ..Config::default() }
}
