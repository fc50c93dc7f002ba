//! What only Redis can do to the store: be absent, hang, restart, forget, or ask for TLS and a password.

use std::process::Command;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::server::{Server, free_port, reachable};
use super::*;
use crate::store::{Backend, Space, StoreError, redis::Redis};

/// Every call is answered at its first poll, so none waits for the server.
fn assert_fails_at_once(store: &Store) {
    let errors = [
        store.ping().now_or_never().map(Result::err),
        store.get(Space::Session, key(1)).now_or_never().map(Result::err),
        store.lock(key(1), Exclusive, MINUTE).now_or_never().map(Result::err),
        store.listen(key(1)).now_or_never().map(Result::err),
        store.notify(key(1), text("x")).now_or_never().map(Result::err),
    ];
    assert_eq!(errors, [Some(Some(StoreError::Unavailable)); 5]);
    assert_eq!(store.charge(&[(key(99), &per_minute(100))]).now_or_never(), Some(Ok(())));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_server_that_comes_late_is_found() {
    let mut server = Server::start(&[]).await;
    server.kill();
    let store = Store::on_redis(&server.url(), CAPACITY).unwrap();
    assert_eq!(store.ping().await, Err(StoreError::Unavailable));
    assert_fails_at_once(&store);
    server.restart().await;
    reachable(&store).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn limits_and_listeners_outlast_a_restart() {
    let mut server = Server::start(&[]).await;
    let (a, b) = (server.replica().await, server.replica().await);
    let mut listener = a.listen(key(1)).await.unwrap();
    let counters = [(key(1), &per_minute(5)[..])];
    assert_eq!(admitted(&a, &counters, 3).await, 3);

    server.kill();
    assert_eq!(admitted(&a, &counters, 5).await, 2);
    assert_fails_at_once(&a);

    server.restart().await;
    eventually(async || b.notify(key(1), text("back")).await == Ok(true)).await;
    assert_eq!(soon(listener.next()).await, Some(text("back")));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_hang_leaves_no_lock_behind() {
    let server = Server::start(&[]).await;
    let (a, b) = (server.replica().await, server.replica().await);
    let held = a.lock(key(1), Exclusive, MINUTE).await.unwrap();

    server.signal("STOP");
    assert_eq!(a.lock(key(2), Exclusive, MINUTE).await.err(), Some(StoreError::Unavailable), "its reply is lost");
    assert_fails_at_once(&a);
    drop(held);
    sleep(ms(1000)).await;

    server.signal("CONT");
    reachable(&b).await;
    for name in [key(1), key(2)] {
        assert!(soon(b.lock(name, Exclusive, MINUTE)).await.is_ok());
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_lock_holds_when_the_server_forgets_it() {
    let mut server = Server::start(&[]).await;
    let holder = server.replica().await;
    server.ask::<()>(&["SAVE"]);
    let held = holder.lock(key(1), Exclusive, MINUTE).await.unwrap();

    server.restart().await;
    let newcomer = server.replica().await;
    assert!(timeout(ms(3000), newcomer.lock(key(1), Exclusive, MINUTE)).await.is_err(), "after a restart");
    server.ask::<()>(&["FLUSHALL"]);
    assert!(timeout(ms(3000), newcomer.lock(key(1), Exclusive, MINUTE)).await.is_err(), "after a flush");

    drop(held);
    assert!(soon(newcomer.lock(key(1), Exclusive, MINUTE)).await.is_ok());
}

/// Locks `key(1)` in a replica whose runtime then ends, as a process does.
async fn lock_and_exit(server: &Server, lease: Duration, orderly: bool) {
    let store = Store::on_redis(&server.url(), CAPACITY).unwrap();
    let replica = move || {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let lock = store.lock(key(1), Exclusive, lease).await.unwrap();
            if orderly {
                drop(lock);
                store.flush().await;
            } else {
                std::mem::forget(lock);
            }
        });
    };
    tokio::task::spawn_blocking(replica).await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_killed_replica_keeps_its_whole_lease_and_a_stopped_one_none() {
    let server = Server::start(&[]).await;
    let survivor = server.replica().await;
    lock_and_exit(&server, ms(1500), false).await;
    let killed = Instant::now();
    drop(soon(survivor.lock(key(1), Exclusive, MINUTE)).await.unwrap());
    assert!(killed.elapsed() >= ms(1500));

    lock_and_exit(&server, MINUTE, true).await;
    assert!(soon(survivor.lock(key(1), Exclusive, MINUTE)).await.is_ok());
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_busy_replica_does_not_starve_another() {
    let server = Server::start(&[]).await;
    let (busy, other) = (server.replica().await, server.replica().await);
    let first = busy.lock(key(1), Exclusive, MINUTE).await.unwrap();
    let next_of_busy = busy.lock(key(1), Exclusive, MINUTE);
    let mut waiting = Box::pin(other.lock(key(1), Exclusive, MINUTE));
    assert!(timeout(ms(200), &mut waiting).await.is_err());
    drop(first);
    tokio::select! {
        _ = next_of_busy => panic!("the lock stayed with its replica"),
        lock = soon(waiting) => assert!(lock.is_ok()),
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn keys_are_bounded_versioned_and_expiring() {
    let server = Server::start(&[]).await;
    let store = server.replica().await;
    for number in 0..1000 {
        store.put(Space::Session, key(number), text("x"), MINUTE).await.unwrap();
        store.charge(&[(key(number), &per_minute(5))]).await.unwrap();
    }
    let keys: Vec<String> = server.ask(&["KEYS", "*"]);
    let indexes_and_marker = 4;
    assert_eq!(keys.len(), CAPACITY.sessions + CAPACITY.limiter_keys + indexes_and_marker);
    for key in keys {
        assert!(key.starts_with("shopmcp:v1:") && server.ask::<i64>(&["PTTL", &key]) != -1, "{key}");
    }
}

#[tokio::test]
#[ignore = "needs redis-server and openssl"]
async fn tls_and_passwords_are_checked() {
    let folder = tempfile::tempdir().unwrap();
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
                   -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let made = Command::new("openssl").args(request.split(' ')).current_dir(&folder).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    let [cert, secret] = ["cert.pem", "key.pem"].map(|name| folder.path().join(name).display().to_string());
    let port = free_port().to_string();
    let files = ["--tls-cert-file", &cert, "--tls-key-file", &secret];
    let access = ["--tls-port", &port, "--tls-auth-clients", "no", "--requirepass", "p@ss"];
    let _server = Server::start(&[&files[..], &access].concat()).await;

    let url = |password| format!("rediss://:{password}@127.0.0.1:{port}");
    let trusting = |password| {
        let info = crate::store::redis::client(&url(password)).unwrap().get_connection_info().clone();
        let roots = redis::TlsCertificates { client_tls: None, root_cert: Some(std::fs::read(&cert).unwrap()) };
        let client = redis::Client::build_with_tls(info, roots).unwrap();
        Store::new(CAPACITY, Backend::Redis(Redis::new(client, CAPACITY)))
    };
    reachable(&trusting("p%40ss")).await;
    assert_eq!(trusting("wrong").ping().await, Err(StoreError::Unavailable));
    let distrusting = Store::on_redis(&url("p%40ss"), CAPACITY).unwrap();
    assert_eq!(distrusting.ping().await, Err(StoreError::Unavailable));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_server_that_refuses_writes_stays_down_until_it_takes_them() {
    let server = Server::start(&[]).await;
    let store = server.replica().await;
    server.ask::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
    eventually(async || store.ping().await.is_err()).await;
    for _ in 0..20 {
        sleep(ms(30)).await;
        assert_fails_at_once(&store);
    }
    server.ask::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    reachable(&store).await;
}
