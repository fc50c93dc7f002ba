//! Notices changed files by polling, which also works across symlink swaps and on network file systems.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::catalog::Sources;
use crate::source::resources;

/// The pause between searches for new schemas, as a multiple of the last search's duration.
const SEARCH_PAUSE_FACTOR: u32 = 50;

/// A file's symlink target, size and modification time. Absent when there is no such file.
type Stamp = Option<(PathBuf, u64, Option<SystemTime>)>;
type Stamps = BTreeMap<PathBuf, Stamp>;

pub struct Watch {
    sources: Sources,
    /// What the latest search of the resource folders found.
    found: Vec<PathBuf>,
    next_search: Instant,
    loaded: Stamps,
    seen: Stamps,
}

impl Watch {
    pub fn new(sources: Sources) -> Self {
        let mut watch = Self {
            sources,
            found: Vec::new(),
            next_search: Instant::now(),
            loaded: Stamps::new(),
            seen: Stamps::new(),
        };
        watch.restart(watch.sources.clone(), Stamps::new());
        watch
    }

    pub fn stamps(&self) -> Stamps {
        self.sources.files.iter().chain(&self.found).map(|path| (path.clone(), stamp(path))).collect()
    }

    /// Starts over after a load. `before` was taken before it, so that an edit during the load counts as a change.
    pub fn restart(&mut self, sources: Sources, before: Stamps) {
        (self.sources, self.found) = (sources, Vec::new());
        self.loaded = self
            .sources
            .files
            .iter()
            .map(|path| (path.clone(), before.get(path).cloned().unwrap_or_else(|| stamp(path))))
            .collect();
        self.seen = self.loaded.clone();
    }

    /// True once files differ from those loaded and are unchanged since the last poll, so none is read half written.
    pub fn has_changed(&mut self) -> bool {
        let now = Instant::now();
        if now >= self.next_search {
            self.found = self.sources.searches.iter().flat_map(resources::find).collect();
            self.next_search = now + (now.elapsed() * SEARCH_PAUSE_FACTOR).min(Duration::from_secs(60));
        }
        let stamps = self.stamps();
        let is_settled = stamps == self.seen;
        self.seen = stamps;
        is_settled && self.seen != self.loaded
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    let target = if path.is_symlink() { path.canonicalize().ok()? } else { PathBuf::new() };
    Some((target, metadata.len(), metadata.modified().ok()))
}
