//! A request to the shop's web site rather than its API.

use http::StatusCode;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use tokio::time::timeout;
use url::Url;

use super::{Obstacle, SendError, Upstream, classify};
use crate::support::http_client::{self, ClientSettings, HttpClient};

impl Upstream {
    /// The status and the media type at `url`. It trusts the same certificates, and sends none of the API's credentials.
    pub async fn visit(&self, url: &str) -> Result<(StatusCode, String), SendError> {
        let url = Url::parse(url).map_err(|_| SendError::Unreachable(Obstacle::Name))?;
        // The web site may have TLS although the API is reached without.
        let settings = ClientSettings { https: url.scheme() == "https", ..self.client_settings.clone() };
        let client = HttpClient::new(&settings).map_err(|_| SendError::Unreachable(Obstacle::Certificate))?;
        let request =
            http::Request::get(url.as_str()).header(ACCEPT, "*/*").header(USER_AGENT, http_client::USER_AGENT);
        let request = request.body(Default::default()).map_err(|_| SendError::Unreachable(Obstacle::Name))?;
        let sent = timeout(self.timeout, client.send(request)).await.map_err(|_| SendError::TimedOut)?;
        let response = sent.map_err(|error| classify(&error))?;
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        Ok((response.status(), media_type.unwrap_or_default().to_owned()))
    }
}
