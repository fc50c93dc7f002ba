//! Log output. Its own thread writes it, so a stalled reader causes dropped lines but never delays a call.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tracing::{Level, Metadata};
use tracing_subscriber::filter::{LevelFilter, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{EnvFilter, Layer, fmt};

use crate::config::{LogConfig, LogFormat, LogLevel};

/// About four thousand calls.
const MAX_WAITING_BYTES: usize = 1 << 20;
/// Lines gather for this long after a write, so that a busy gateway does not wake the thread for each.
const BETWEEN_WRITES: Duration = Duration::from_millis(2);
const WAIT_AT_EXIT: Duration = Duration::from_secs(1);

static BACKLOG: Backlog = Backlog {
    state: Mutex::new(State { lines: Vec::new(), is_writing: false }),
    has_lines: Condvar::new(),
    is_written: Condvar::new(),
    dropped: AtomicU64::new(0),
};

struct Backlog {
    state: Mutex<State>,
    has_lines: Condvar,
    is_written: Condvar,
    dropped: AtomicU64,
}

struct State {
    lines: Vec<u8>,
    is_writing: bool,
}

/// Writes out what is left when it is dropped.
pub struct Logs;

pub fn start(config: &LogConfig) -> Logs {
    let level = match config.level {
        LogLevel::Error => LevelFilter::ERROR,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
    };
    let filter = EnvFilter::builder().with_default_directive(level.into()).from_env_lossy();
    let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    let output = fmt::layer().with_writer(|| &BACKLOG).with_target(false);
    let output = match config.format {
        LogFormat::Text => output.with_ansi(has_colour).boxed(),
        LogFormat::Json => output.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
    };
    let subscriber = tracing_subscriber::registry().with(output).with(filter_fn(is_safe)).with(filter);
    if tracing::subscriber::set_global_default(subscriber).is_ok() {
        std::thread::spawn(|| BACKLOG.write_out());
    }
    Logs
}

pub fn dropped_lines() -> u64 {
    BACKLOG.dropped.load(Relaxed)
}

/// Drops libraries' events below warnings whatever `RUST_LOG` says, since they show URLs, headers and Redis commands.
fn is_safe(metadata: &Metadata<'_>) -> bool {
    *metadata.level() <= Level::WARN || metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
}

impl Backlog {
    fn write_out(&self) {
        let (mut lines, mut reported) = (Vec::new(), 0);
        loop {
            let mut state = self.state.lock();
            self.has_lines.wait_while(&mut state, |state| state.lines.is_empty());
            std::mem::swap(&mut lines, &mut state.lines);
            state.is_writing = true;
            drop(state);

            if io::stderr().write_all(&lines).is_err() {
                self.dropped.fetch_add(memchr::memchr_iter(b'\n', &lines).count() as u64, Relaxed);
            } else if let dropped @ 1.. = dropped_lines() - reported {
                reported += dropped;
                tracing::warn!(dropped, "log lines were dropped, since their reader did not keep up");
            }
            lines.clear();
            self.state.lock().is_writing = false;
            self.is_written.notify_all();
            std::thread::sleep(BETWEEN_WRITES);
        }
    }
}

/// Each write is one whole event.
impl Write for &Backlog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut state = self.state.lock();
        if state.lines.len() < MAX_WAITING_BYTES {
            state.lines.extend_from_slice(line);
            self.has_lines.notify_one();
        } else {
            self.dropped.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Logs {
    fn drop(&mut self) {
        let is_busy = |state: &mut State| state.is_writing || !state.lines.is_empty();
        BACKLOG.is_written.wait_while_for(&mut BACKLOG.state.lock(), is_busy, WAIT_AT_EXIT);
    }
}
