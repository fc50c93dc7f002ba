//! Log output.

use tracing_subscriber::EnvFilter;

use crate::config::LogConfig;

/// Writes out what is left when it is dropped.
pub struct Logs;

pub fn start(config: &LogConfig) -> Logs {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(format!("{:?}", config.level)));
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).init();
    Logs
}
