//! A redis-server on a free loopback port, which ends with the test.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use redis::FromRedisValue;
use tempfile::TempDir;

use super::*;

pub struct Server {
    pub port: u16,
    options: Vec<String>,
    folder: TempDir,
    process: Option<Child>,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Server {
    pub async fn start(options: &[&str]) -> Self {
        let options = options.iter().map(ToString::to_string).collect();
        let mut server = Self { port: free_port(), options, folder: TempDir::new().unwrap(), process: None };
        server.restart().await;
        server
    }

    pub async fn restart(&mut self) {
        self.kill();
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--save", "", "--port", &self.port.to_string()]).args(&self.options);
        command.current_dir(&self.folder).stdout(Stdio::null());
        self.process = Some(command.spawn().expect("redis-server should be installed"));
        eventually(async || TcpStream::connect(("127.0.0.1", self.port)).is_ok()).await;
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.process.as_ref().unwrap().id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub async fn replica(&self) -> Store {
        let store = Store::on_redis(&self.url(), CAPACITY).unwrap();
        reachable(&store).await;
        store
    }

    pub fn ask<T: FromRedisValue>(&self, command: &[&str]) -> T {
        let mut connection = redis::Client::open(self.url()).unwrap().get_connection().unwrap();
        redis::Cmd::new().arg(command).query(&mut connection).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

pub async fn reachable(store: &Store) {
    eventually(async || store.ping().await.is_ok()).await;
}
