//! The customer's login at the shop: getting it, keeping it alive, and finding out that it has ended.

use std::time::Duration;

use http::StatusCode;
use tokio::time::{Instant, sleep, timeout};

use super::{AuthServer, Denial, Grant, Moment, ShopLogin};
use crate::client::Client;
use crate::platform::login::{Account, Owner};
use crate::platform::{self, Meaning};
use crate::store::{Access, StoreError};
use crate::support::fingerprint::Fingerprint;
use crate::support::memory::Memory;
use crate::upstream::{Answer, FairnessKey, Request, SendError};
use crate::write::Guard;

/// The wait to report when the shop answers 429. Neither platform sends `Retry-After`.
const SHOP_THROTTLE: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(200);

impl AuthServer {
    pub(super) async fn log_in(&self, email: &str, password: &str) -> Result<(ShopLogin, Account), Denial> {
        let (platform, stranger) = (self.sign_in.login, self.network.into());
        let mut login = self.request_login(platform.log_in(email, password), stranger).await?;
        if platform.joins_older_logins() {
            login = self.extend_login(&login, stranger).await?;
        }
        let account = self.owner_of(&login, stranger).await?;
        Ok((login, account))
    }

    /// Stores the token that the shop has issued in place of the grant's, unless another call has replaced it already.
    pub async fn replace_token(&self, seen: &Grant, token: &str) -> Result<Grant, Denial> {
        self.update(seen.clone(), |grant| {
            if grant.login.token == seen.login.token {
                // Renewal is due at once, so that the new token's owner is checked before it is used.
                (grant.login.token, grant.login.renew_at) = (token.into(), Moment(0));
            }
            Ok(())
        })
        .await
    }

    /// Renews the login unless another call has done so since `seen` was read. If the shop refuses, the grant ends.
    ///
    /// It runs to its end whatever becomes of the caller, since Glue's refresh token works only once.
    pub async fn renew(&self, seen: &Grant) -> Result<Grant, Denial> {
        let (server, seen) = (self.clone(), seen.clone());
        let renewal = self.services.tasks.spawn(async move { server.renew_under_lock(&seen).await });
        let finished = timeout(self.upstream.timeout, renewal).await.ok().and_then(Result::ok);
        finished.unwrap_or(Err(Denial::ShopFailed(SendError::TimedOut)))
    }

    async fn renew_under_lock(&self, seen: &Grant) -> Result<Grant, Denial> {
        let lease = self.upstream.write_timeout + self.upstream.timeout;
        let lock = timeout(self.upstream.timeout, self.store.lock(seen.key, Access::Exclusive, lease)).await;
        let _lock = lock.map_err(|_| Denial::ShopFailed(SendError::NoTurn))??;
        let current = self.load(seen.key, seen.id).await?;
        if current.login != seen.login && !current.login.renew_at.has_passed() {
            return Ok(current);
        }
        // The customer's calls wait for this, so what their neighbours do must not stop it either.
        let identity = Fingerprint::of("customer", &[self.upstream.name.as_bytes(), current.customer_id.as_bytes()]);
        let customer = FairnessKey { network: self.network, identity: Some(identity), is_verified: true };
        let renewed = async {
            let login = self.extend_login(&current.login, customer).await?;
            let account = self.owner_of(&login, customer).await?;
            if account.id == current.customer_id { Ok((login, account)) } else { Err(Denial::ShopRefused) }
        };
        let renewed = renewed.await;
        if matches!(renewed, Err(Denial::ShopRefused)) {
            self.end(current.key, current.id).await?;
        }
        let ((login, account), before) = (renewed?, current.login.clone());
        let adopt = |grant: &mut Grant| {
            if grant.login == before {
                (grant.login, grant.roles) = (login.clone(), account.roles.clone());
            }
            Ok(())
        };
        // The shop has used up the old login and the new one is known only here, so a short outage is waited out.
        let give_up = Instant::now() + self.upstream.write_timeout;
        loop {
            match self.update(current.clone(), adopt).await {
                Err(Denial::Store(StoreError::Unavailable)) if Instant::now() < give_up => sleep(RETRY_PAUSE).await,
                stored => return stored,
            }
        }
    }

    async fn extend_login(&self, login: &ShopLogin, sender: FairnessKey) -> Result<ShopLogin, Denial> {
        let mut request = self.sign_in.login.renew(login.refresh_token.as_deref());
        if login.refresh_token.is_none() {
            request.headers.extend(self.sign_in.login.credential(&login.token));
        }
        self.request_login(request, sender).await
    }

    async fn request_login(&self, request: Request, sender: FairnessKey) -> Result<ShopLogin, Denial> {
        let answer = self.ask(&request, true, sender).await?;
        self.sign_in.login.tokens_in(&answer).map(ShopLogin::from).ok_or_else(|| self.unusable(&request, &answer))
    }

    async fn owner_of(&self, login: &ShopLogin, sender: FairnessKey) -> Result<Account, Denial> {
        let platform = self.sign_in.login;
        match platform.owner_of(&login.token) {
            Owner::Named(account) => account.ok_or(Denial::ShopRefused),
            Owner::Ask(mut request) => {
                request.headers.extend(platform.credential(&login.token));
                let answer = self.ask(&request, false, sender).await?;
                platform.account_in(&answer).ok_or_else(|| self.unusable(&request, &answer))
            }
        }
    }

    /// The answer, if it is a success.
    async fn ask(&self, request: &Request, is_write: bool, sender: FairnessKey) -> Result<Answer, Denial> {
        let (services, upstream, provenance) =
            (self.services.clone(), self.upstream.clone(), self.forwarded_for.clone());
        let memory = Memory::new(&services.memory, self.network);
        let client = Client::new(services, upstream, sender, memory, vec![provenance], Instant::now());
        let sent = match is_write {
            true => Guard::acquire(&client, None).await?.send(request, true).await.into_result(),
            false => client.read(client.plain_read(request.clone())).await,
        };
        let answer = match sent {
            Ok(answer) => answer,
            Err(mut error) => match error.answer_mut() {
                Some(answer) => answer.clone(),
                None => return Err(error.into()),
            },
        };
        // A non-JSON 4xx comes from a firewall or a staging password, and says nothing about the customer.
        let is_about_customer =
            || answer.json().is_some() && platform::of(&self.upstream).meaning_of(&answer) != Some(Meaning::WrongKey);
        match answer.status {
            status if status.is_success() => Ok(answer),
            StatusCode::TOO_MANY_REQUESTS => Err(Denial::Throttled(SHOP_THROTTLE)),
            status if matches!(status.as_u16(), 400 | 401 | 403 | 422) && is_about_customer() => {
                Err(Denial::ShopRefused)
            }
            _ => Err(self.unusable(request, &answer)),
        }
    }

    fn unusable(&self, request: &Request, answer: &Answer) -> Denial {
        let (upstream, route, status) = (&self.upstream.name, &request.target, answer.status.as_u16());
        tracing::warn!(upstream, route, status, "sign-in cannot use the shop's answer");
        Denial::ShopFailed(SendError::Broken)
    }
}
