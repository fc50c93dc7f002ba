//! Sign-in with the shop's own accounts.

use http::{HeaderName, HeaderValue};

use super::keyring::Keyring;
use crate::config::SignInConfig;
use crate::problem::{Location, Problems};
use crate::upstream::Upstream;

/// An endpoint's sign-in settings, compiled.
pub struct SignIn;

impl SignIn {
    pub fn compile(
        _config: &SignInConfig,
        _keyring: Keyring,
        _upstream: &Upstream,
        _origin: Location,
        _problems: &mut Problems,
    ) -> Option<Self> {
        None
    }
}

/// Someone who has signed in.
#[derive(Clone)]
pub struct Customer {
    /// Glue's customer reference, or Shopware's customer id.
    pub id: String,
    /// Makes a request to the shop this customer's. No client may ever see it.
    pub credential: (HeaderName, HeaderValue),
}
