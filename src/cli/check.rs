//! `shopmcp check`.

use std::fmt::Write;

use super::{Exit, accept, counted, print};
use crate::catalog::{Catalog, Loader};
use crate::platform::diagnosis;
use crate::store::Store;
use crate::support::problem::{Problems, Severity};

#[derive(clap::Args)]
pub struct Options {
    /// Also try each upstream and Redis, and read documents from the shops.
    #[arg(long)]
    pub online: bool,
}

pub async fn run(mut loader: Loader, options: Options) -> Exit {
    let mut loaded = if options.online { loader.load_online(Severity::Error).await } else { loader.load(None) };
    if let Some(catalog) = loaded.catalog.as_ref().filter(|_| options.online) {
        try_services(catalog, &mut loaded.problems).await;
    }
    let warnings = loaded.problems.count(Severity::Warning);
    let (catalog, _) = accept(loaded)?;
    let mut report = String::new();
    for endpoint in catalog.endpoints.values() {
        let state = if endpoint.is_ready {
            counted(endpoint.tools.len(), "tool")
        } else {
            "needs the shop's document; check it with --online".into()
        };
        let _ = writeln!(report, "{}: {state}", endpoint.path);
    }
    print(&format!("{report}{} is valid, with {}.\n", loader.path.display(), counted(warnings, "warning")))
}

async fn try_services(catalog: &Catalog, problems: &mut Problems) {
    for (name, upstream) in &catalog.upstreams {
        if let Err((cause, remedy)) = diagnosis::probe(upstream).await {
            let cause = format!("the upstream `{name}` at {} does not work: {cause}", upstream.base_url);
            problems.error(catalog.file.locate(&["upstreams", name, "url"]), cause, remedy);
        }
    }
    let config = catalog.config();
    if let Some(Ok(store)) = config.redis.as_ref().map(|url| Store::on_redis(url.reveal(), config.limits.capacity()))
        && store.ping().await.is_err()
    {
        let remedy = "Check its address, password and certificate, and that it is running.";
        problems.error(catalog.file.locate(&["redis"]), "Redis does not answer", remedy);
    }
}
