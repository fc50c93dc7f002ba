//! Access tokens that the shop signed.
//!
//! Only RS256 is accepted. A signature is checked once and remembered; the times are checked on every use.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use aws_lc_rs::rsa::PublicKey;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use serde::Deserialize;

use crate::platform::claims::{customer_reference, role_of};

const CACHE_BYTES: u64 = 8 << 20;
/// What a cache entry takes beyond its token.
const ENTRY_BYTES: usize = 512;
/// How far the shop's clock may be ahead of ours before its fresh tokens are refused.
const CLOCK_SKEW_SECONDS: f64 = 60.0;

/// The holder of a verified token.
#[derive(Clone, Debug, PartialEq)]
pub struct Bearer {
    pub roles: Vec<String>,
    pub customer_reference: Option<String>,
    /// In seconds since 1970.
    pub expires_at: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    #[error("the access token is not one of the shop's JSON Web Tokens")]
    Malformed,
    #[error("the access token was not signed with the shop's key")]
    BadSignature,
    #[error("the access token has expired")]
    Expired,
    #[error("the access token is not valid yet")]
    NotYetValid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("this is a private key; `openssl pkey -in FILE -pubout` prints its public half")]
    Private,
    #[error("this is not an RSA public key in PEM form (-----BEGIN PUBLIC KEY-----)")]
    NotRsaPem,
    #[error("the RSA key has {0} bits, and 2048 to 8192 are needed")]
    Size(usize),
}

pub struct TokenVerifier {
    key: DecodingKey,
    validation: Validation,
    /// Keyed by the token's last 32 bytes: part of the signature, so well spread, and cheaper than hashing it all.
    verified: Cache<[u8; 32], Arc<Verified>>,
}

struct Verified {
    token: Box<str>,
    not_before: Option<f64>,
    bearer: Arc<Bearer>,
}

#[derive(Deserialize)]
struct Claims {
    exp: f64,
    nbf: Option<f64>,
    sub: Option<String>,
    scopes: Option<Vec<String>>,
}

impl TokenVerifier {
    pub fn from_pem(pem: &[u8]) -> Result<Self, KeyError> {
        let (pem, _, _) = encoding_rs::UTF_8.decode(pem);
        if pem.contains("PRIVATE KEY-----") {
            return Err(KeyError::Private);
        }
        let key = DecodingKey::from_rsa_pem(pem.as_bytes()).map_err(|_| KeyError::NotRsaPem)?;
        let public = key.try_get_as_bytes().ok().and_then(|der| PublicKey::from_der(der).ok());
        let bits = public.ok_or(KeyError::NotRsaPem)?.modulus_len() * 8;
        if !(2048..=8192).contains(&bits) {
            return Err(KeyError::Size(bits));
        }

        let mut validation = Validation::new(Algorithm::RS256);
        validation.required_spec_claims.clear();
        validation.validate_exp = false;
        // As in the shop, the audience is the OAuth client's name and grants nothing.
        validation.validate_aud = false;
        let verified = Cache::builder()
            .max_capacity(CACHE_BYTES)
            .eviction_policy(EvictionPolicy::lru())
            .weigher(|_, entry: &Arc<Verified>| u32::try_from(2 * entry.token.len() + ENTRY_BYTES).unwrap_or(u32::MAX))
            .build();
        Ok(Self { key, validation, verified })
    }

    /// `token` is what follows `Bearer `.
    pub fn verify(&self, token: &str) -> Result<Arc<Bearer>, TokenError> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.verify_at(token, now.as_secs_f64())
    }

    fn verify_at(&self, token: &str, now: f64) -> Result<Arc<Bearer>, TokenError> {
        let tail = token.as_bytes().last_chunk().ok_or(TokenError::Malformed)?;
        let entry = match self.verified.get(tail).filter(|entry| *entry.token == *token) {
            Some(entry) => entry,
            None => {
                let entry = Arc::new(self.decode(token)?);
                self.verified.insert(*tail, entry.clone());
                entry
            }
        };
        if now >= entry.bearer.expires_at {
            Err(TokenError::Expired)
        } else if entry.not_before.is_some_and(|start| now + CLOCK_SKEW_SECONDS < start) {
            Err(TokenError::NotYetValid)
        } else {
            Ok(entry.bearer.clone())
        }
    }

    fn decode(&self, token: &str) -> Result<Verified, TokenError> {
        let decoded = jsonwebtoken::decode::<Claims>(token, &self.key, &self.validation);
        let Claims { exp, nbf, sub, scopes } = decoded
            .map_err(|error| match error.kind() {
                ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm => TokenError::BadSignature,
                _ => TokenError::Malformed,
            })?
            .claims;
        let scope_roles = scopes.iter().flatten().map(|scope| role_of(scope));
        let bearer = Bearer {
            roles: scope_roles.chain(["ROLE_USER".to_owned()]).collect(),
            customer_reference: sub.as_deref().and_then(customer_reference),
            expires_at: exp,
        };
        Ok(Verified { token: token.into(), not_before: nbf, bearer: Arc::new(bearer) })
    }
}

#[cfg(test)]
mod tests;
