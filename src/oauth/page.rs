//! The sign-in page, and what it says when something is wrong.

use std::time::Duration;

use askama::Template;
use http::StatusCode;
use http::header::RETRY_AFTER;

use crate::auth::sign_in::Denial;
use crate::catalog::Endpoint;
use crate::pages::{Language, render};
use crate::support::time::whole_seconds;
use crate::web::Response;

#[derive(Template)]
#[template(path = "oauth/page.html")]
pub struct Page<'a> {
    pub language: Language,
    shop_name: &'a str,
    action: String,
    prompt: Option<Prompt<'a>>,
    notice: Option<Notice>,
    /// A link to the client: its text and its URL.
    way_back: Option<(&'a str, &'a str)>,
}

/// The form, and whom it is for.
pub struct Prompt<'a> {
    pub client_name: Option<&'a str>,
    pub is_listed: bool,
    pub destination: &'a str,
    pub is_on_device: bool,
    pub sealed: &'a str,
    pub email: &'a str,
}

#[derive(Clone, Copy)]
pub enum Notice {
    /// With the reason, for the client's developer.
    BadRequest(&'static str),
    StaleForm,
    /// Also for an account that does not exist.
    WrongPassword,
    Throttled(Duration),
    Unavailable,
}

impl From<Denial> for Notice {
    fn from(denial: Denial) -> Self {
        match denial {
            Denial::Invalid(reason) => Self::BadRequest(reason),
            Denial::ShopRefused => Self::WrongPassword,
            Denial::Throttled(wait) => Self::Throttled(wait),
            Denial::ShopFailed(_) | Denial::Store(_) => Self::Unavailable,
        }
    }
}

impl Notice {
    fn status(self) -> StatusCode {
        match self {
            Self::BadRequest(_) | Self::WrongPassword => StatusCode::BAD_REQUEST,
            Self::StaleForm => StatusCode::FORBIDDEN,
            Self::Throttled(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    fn text(&self, language: &Language) -> String {
        let (english, german) = match self {
            Self::BadRequest(_) => (
                "The app's request is not valid. Remove the shop from the app and connect it again.",
                "Die Anfrage der App ist ungültig. Entfernen Sie den Shop aus der App und verbinden Sie ihn neu.",
            ),
            Self::StaleForm => (
                "This form has expired, or your browser blocks cookies. Start again from the app.",
                "Dieses Formular ist abgelaufen, oder Ihr Browser blockiert Cookies. Beginnen Sie in der App von vorn.",
            ),
            Self::WrongPassword => {
                ("The e-mail address or the password is wrong.", "Die E-Mail-Adresse oder das Passwort ist falsch.")
            }
            Self::Throttled(wait) => {
                let minutes = whole_seconds(*wait).div_ceil(60);
                return language.pick(
                    format!("Too many attempts. Try again in {minutes} min."),
                    format!("Zu viele Versuche. Versuchen Sie es in {minutes} Min. erneut."),
                );
            }
            Self::Unavailable => (
                "The shop cannot sign you in right now. Try again shortly.",
                "Der Shop kann Sie gerade nicht anmelden. Versuchen Sie es gleich noch einmal.",
            ),
        };
        language.pick(english, german).into()
    }
}

impl<'a> Page<'a> {
    pub fn new(endpoint: &'a Endpoint, language: Language) -> Self {
        let shop_name = endpoint.display_name();
        let action = format!("{}/oauth/authorize", endpoint.prefix());
        Self { language, shop_name, action, prompt: None, notice: None, way_back: None }
    }

    pub fn ask(self, prompt: Prompt<'a>, notice: Option<Notice>) -> Response {
        Self { prompt: Some(prompt), notice, ..self }.into_response()
    }

    pub fn stop(self, notice: Notice, way_back: Option<(&'a str, &'a str)>) -> Response {
        Self { notice: Some(notice), way_back, ..self }.into_response()
    }

    fn into_response(self) -> Response {
        let mut response = render(self.notice.map_or(StatusCode::OK, Notice::status), &self);
        if let Some(Notice::Throttled(wait)) = self.notice {
            response.headers_mut().insert(RETRY_AFTER, whole_seconds(wait).into());
        }
        response
    }
}
