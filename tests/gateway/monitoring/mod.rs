//! What operators see: metrics, logs, traces, health and the admin address.

mod admin;
mod faults;
mod logs;
mod metrics;
mod traces;

use std::process::Stdio;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};

use crate::support::{Client, Gateway, Reply, folder, http};

const CONFIG: &str = "
admin: 127.0.0.1:0
upstreams:
  shop: { platform: rest, url: '${SHOP}', headers: { X-Api-Key: shop-credential }, forwardHeaders: [Authorization] }
endpoints:
  /mcp:
    upstream: shop
    rateLimit: false
    tools:
      stock: { request: 'GET /stock/{sku}', description: Units in stock. }
      stores: { request: GET /stores, description: The stores., cache: 1m }
      reserve: { request: 'POST /reservations/{sku}', description: Reserves a unit. }
";

fn admin_url(gateway: &Gateway, path: &str) -> String {
    format!("http://{}{path}", gateway.server.admin_address.unwrap())
}

struct Scrape(String);

impl Scrape {
    async fn of(gateway: &Gateway) -> Self {
        Self::at(&admin_url(gateway, "/metrics")).await
    }

    async fn at(url: &str) -> Self {
        let reply = Reply::of(http().get(url)).await;
        assert_eq!(reply.status, 200, "{}", reply.body);
        Self(reply.body)
    }

    /// The sum of the samples of `name` that have all `labels`, which are written `key=value`.
    #[track_caller]
    fn get(&self, name: &str, labels: &[&str]) -> f64 {
        let labels: Vec<_> = labels.iter().map(|label| label.replace('=', "=\"") + "\"").collect();
        let samples = self.0.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
        let samples = samples.filter(|line| labels.iter().all(|label| line.contains(label)));
        let values = samples.map(|line| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap());
        values.reduce(|sum, value| sum + value).unwrap_or_else(|| panic!("no {name} {labels:?} in\n{}", self.0))
    }
}

/// `shopmcp serve` as a process, since logs and the environment belong to one. Its log is read only on request.
struct Process {
    child: Child,
    log: BufReader<ChildStderr>,
    client: Client,
    metrics_url: String,
    /// What it logged before it served.
    first_lines: String,
    _folder: TempDir,
}

impl Process {
    async fn start(shop_url: &str, config: &str, variables: &[(&str, &str)]) -> Self {
        // The log does not name the admin address, so the port is chosen here.
        let admin = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let config = config.replace("127.0.0.1:0", &admin.to_string());
        let folder = folder(&[("gateway.yaml", &format!("{config}\nlisten: 127.0.0.1:0\n"))]);
        let mut command = Command::new(env!("CARGO_BIN_EXE_shopmcp"));
        command.arg("serve").current_dir(&folder).env_clear().env("SHOP", shop_url).envs(variables.iter().copied());
        let mut child = command.stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let (mut log, mut first_lines) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !first_lines.contains("serving") {
            assert!(log.read_line(&mut first_lines).await.unwrap() > 0, "{first_lines}");
        }
        let url = first_lines.split('"').find(|part| part.ends_with("/mcp")).unwrap().to_owned();
        let metrics_url = format!("http://{admin}/metrics");
        Self { child, log, client: Client::new(url), metrics_url, first_lines, _folder: folder }
    }

    async fn terminate(&mut self) {
        let id = self.child.id().unwrap().to_string();
        assert!(Command::new("sh").args(["-c", "kill $0", &id]).status().await.unwrap().success());
    }

    /// Ends it, and returns all that it has logged.
    async fn stop(mut self) -> String {
        self.terminate().await;
        self.log.read_to_string(&mut self.first_lines).await.unwrap();
        assert!(self.child.wait().await.unwrap().success());
        self.first_lines
    }
}
