//! What the checkout's page says, in English and German.

use askama::Template;

use super::summary::Summary;
use crate::catalog::Endpoint;
use crate::pages::Language;
use crate::platform::commerce::{Choice, Payment, Placed};
use crate::shopper::checkout::{Record, Stage, payment_methods};
use crate::support::time::unix_now;

/// What has just happened. A query can only pick one of these texts, and the stored stage overrules it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remark {
    None,
    Changed,
    Refused,
    SignedOut,
    Trouble,
    Paid,
    PaymentFailed,
    Expired,
    Foreign,
    Unavailable,
}

impl Remark {
    pub fn in_query(query: Option<&str>) -> Self {
        match query.and_then(|query| query.split('&').next()) {
            Some("order=changed") => Self::Changed,
            Some("order=refused") => Self::Refused,
            Some("order=signed-out") => Self::SignedOut,
            Some("order=trouble") => Self::Trouble,
            Some("payment=done") => Self::Paid,
            Some("payment=failed") => Self::PaymentFailed,
            _ => Self::None,
        }
    }
}

#[derive(Template)]
#[template(path = "pages/checkout/page.html")]
pub struct Page {
    language: Language,
    shop_name: String,
    heading: &'static str,
    lead: Option<String>,
    alert: Option<&'static str>,
    /// The order is on its way, so the page reloads itself.
    is_waiting: bool,
    summary: Option<Summary>,
    /// Lines that the shop has removed, or that are in the customer's own basket.
    listed: Vec<String>,
    basket_url: Option<String>,
    /// The first is the main action.
    forms: Vec<Form>,
    links: Vec<(&'static str, String)>,
}

#[derive(Default)]
struct Form {
    action: &'static str,
    button: &'static str,
    review: Option<String>,
    /// Payment methods to choose from.
    methods: Vec<Choice>,
}

impl Form {
    fn new(action: &'static str, button: &'static str) -> Self {
        Self { action, button, ..Self::default() }
    }
}

impl Page {
    pub fn new(endpoint: &Endpoint, browser: Option<Language>, record: Option<&Record>, remark: Remark) -> Self {
        let language =
            browser.or_else(|| Language::from_tag(record?.context.language.as_ref()?)).unwrap_or(Language::English);
        let say = |english, german| language.pick(english, german);
        let shop_name = endpoint.title.clone().unwrap_or_else(|| "Shop".into());
        let blank = Self {
            language,
            shop_name,
            heading: "",
            lead: None,
            alert: None,
            is_waiting: false,
            summary: None,
            listed: Vec::new(),
            basket_url: None,
            forms: Vec::new(),
            links: Vec::new(),
        };
        let (Some(record), Some(shopper)) = (record, &endpoint.shopper) else { return blank.without_checkout(remark) };
        let links = shopper.links.iter().map(|(kind, url)| (link_title(kind, language), url.clone())).collect();
        let page = Self { summary: Some(Summary::of(record, language)), links, ..blank };
        let back = say("Please go back to your assistant.", "Bitte kehren Sie zu Ihrem Assistenten zurück.");
        match &record.stage {
            Stage::Canceled => Self {
                heading: say("This checkout was canceled", "Dieser Bestellvorgang wurde abgebrochen"),
                lead: Some(say("Nothing was ordered.", "Es wurde nichts bestellt.").into()),
                summary: None,
                ..page
            },
            Stage::Placed(placed) => page.after_order(record, placed, remark),
            Stage::NotPlaced => Self {
                heading: say("Your order was not placed", "Ihre Bestellung ist nicht eingegangen"),
                lead: Some(format!(
                    "{} {back}",
                    say("The shop has no such order.", "Dem Shop liegt diese Bestellung nicht vor.")
                )),
                summary: None,
                ..page
            },
            stage if stage.is_unknown(unix_now()) => Self {
                heading: say("The shop has not confirmed your order", "Der Shop hat Ihre Bestellung nicht bestätigt"),
                alert: Some(say(
                    "Your order was sent, but it is unknown whether it was placed. Do not order again. Look for a \
                     confirmation e-mail, or ask the shop.",
                    "Ihre Bestellung wurde gesendet, aber es ist unbekannt, ob sie eingegangen ist. Bestellen Sie \
                     nicht erneut. Achten Sie auf eine Bestätigung per E-Mail oder fragen Sie den Shop.",
                )),
                forms: vec![Form::new("check", say("Check again", "Erneut prüfen"))],
                ..page
            },
            Stage::Sending { .. } => Self {
                heading: say("Your order is being placed", "Ihre Bestellung wird übermittelt"),
                is_waiting: true,
                ..page
            },
            _ if !record.quote.basket.is_empty() => page.beside_basket(record, remark),
            _ if !record.quote.is_ready() => Self {
                listed: losses(record, language),
                heading: say("This order cannot be placed yet", "Diese Bestellung ist noch nicht möglich"),
                lead: Some(format!("{} {back}", say("Nothing was ordered.", "Es wurde nichts bestellt."))),
                summary: None,
                ..page
            },
            _ => Self {
                heading: say("Review your order", "Bestellung prüfen"),
                alert: before_order(remark, language),
                listed: losses(record, language),
                forms: vec![Form {
                    review: Some(record.review(shopper)),
                    ..Form::new("order", say("Order with obligation to pay", "Zahlungspflichtig bestellen"))
                }],
                ..page
            },
        }
    }

    fn after_order(self, record: &Record, placed: &Placed, remark: Remark) -> Self {
        let (language, is_preparing) = (self.language, placed.payment == Payment::NotStarted && record.is_busy());
        let say = |english, german| language.pick(english, german);
        let alert = match (&placed.payment, remark) {
            _ if record.differs_from_review() => Some(say(
                "The shop took the order as it is shown here, which is not what you reviewed. Please contact the shop \
                 if you disagree.",
                "Der Shop hat die Bestellung wie hier gezeigt angenommen, also anders als von Ihnen geprüft. Bitte \
                 wenden Sie sich an den Shop, wenn Sie nicht einverstanden sind.",
            )),
            (Payment::Arranged, _) => None,
            (_, Remark::Trouble | Remark::SignedOut) => Some(say(
                "The payment could not be started. Try again later, or contact the shop. Do not order again.",
                "Die Zahlung konnte nicht gestartet werden. Versuchen Sie es später erneut oder wenden Sie sich an den \
                 Shop. Bestellen Sie nicht erneut.",
            )),
            (Payment::Failed, _) | (_, Remark::PaymentFailed) => Some(say(
                "Your order is placed, but the payment did not go through. You can pay again here. Do not order again.",
                "Ihre Bestellung ist eingegangen, aber die Zahlung ist fehlgeschlagen. Sie können hier erneut zahlen. \
                 Bestellen Sie nicht erneut.",
            )),
            _ => None,
        };
        // A provider may send the buyer back before it has told the shop.
        let is_due = placed.payment != Payment::Arranged && remark != Remark::Paid && !is_preparing;
        let pay = Form {
            methods: payment_methods(record),
            ..Form::new("pay", say("Continue to payment", "Weiter zur Zahlung"))
        };
        Self {
            heading: say("Thank you for your order", "Vielen Dank für Ihre Bestellung"),
            lead: Some(format!("{} {}.", say("Your order number is", "Ihre Bestellnummer lautet"), placed.number)),
            alert,
            is_waiting: is_preparing,
            forms: Vec::from_iter(is_due.then_some(pay)),
            ..self
        }
    }

    fn beside_basket(self, record: &Record, remark: Remark) -> Self {
        let language = self.language;
        let say = |english, german| language.pick(english, german);
        let lead = say(
            "Nothing was ordered. An order in your name would also take these items from your basket in the shop. \
             Order or remove them there first, or place this order as a guest.",
            "Es wurde nichts bestellt. Eine Bestellung in Ihrem Namen würde auch diese Artikel aus Ihrem Warenkorb im \
             Shop enthalten. Bestellen oder entfernen Sie sie zuerst dort, oder bestellen Sie als Gast.",
        );
        Self {
            heading: say("Your basket in the shop is not empty", "Ihr Warenkorb im Shop ist nicht leer"),
            lead: Some(lead.into()),
            alert: before_order(remark, language).filter(|_| remark != Remark::Changed),
            summary: None,
            listed: record.quote.basket.iter().map(|line| format!("{} × {}", line.quantity, line.title)).collect(),
            basket_url: record.quote.basket_url.clone(),
            forms: vec![
                Form::new("guest", say("Order as a guest instead", "Stattdessen als Gast bestellen")),
                Form::new("check", say("My basket is empty now", "Mein Warenkorb ist jetzt leer")),
            ],
            ..self
        }
    }

    fn without_checkout(self, remark: Remark) -> Self {
        let (heading, lead) = match remark {
            Remark::Expired => self.language.pick(
                ("This link has expired", "If you have not ordered yet, ask your assistant for a new one."),
                (
                    "Dieser Link ist abgelaufen",
                    "Falls Sie noch nicht bestellt haben, bitten Sie Ihren Assistenten um einen neuen.",
                ),
            ),
            Remark::Foreign => self.language.pick(
                ("Nothing was ordered", "This request came from another site. Open the link from your assistant."),
                (
                    "Es wurde nichts bestellt",
                    "Diese Anfrage kam von einer anderen Website. Öffnen Sie den Link Ihres Assistenten.",
                ),
            ),
            _ => self.language.pick(
                ("This page is not available right now", "Please reload it in a moment."),
                ("Diese Seite ist gerade nicht verfügbar", "Bitte laden Sie sie gleich noch einmal."),
            ),
        };
        Self { heading, lead: Some(lead.into()), ..self }
    }
}

fn losses(record: &Record, language: Language) -> Vec<String> {
    let lost = record.losses.iter().map(|loss| match (&loss.title, loss.left) {
        (title, 0) => {
            language.pick(format!("{title} is no longer available."), format!("{title} ist nicht mehr verfügbar."))
        }
        (title, left) => language
            .pick(format!("Only {left} × {title} can still be had."), format!("Nur noch {left} × {title} verfügbar.")),
    });
    lost.collect()
}

fn before_order(remark: Remark, language: Language) -> Option<&'static str> {
    let (english, german) = match remark {
        Remark::Changed => (
            "Something has changed, so nothing was ordered. Please review your order again.",
            "Etwas hat sich geändert, daher wurde nichts bestellt. Bitte prüfen Sie Ihre Bestellung erneut.",
        ),
        Remark::Refused => (
            "The shop did not accept the order, so nothing was ordered. Please go back to your assistant, or ask the \
             shop.",
            "Der Shop hat die Bestellung nicht angenommen. Bitte kehren Sie zu Ihrem Assistenten zurück oder fragen \
             Sie den Shop.",
        ),
        Remark::SignedOut => (
            "Your login has ended, so nothing was ordered. Sign in again through your assistant, and ask it for this \
             link again.",
            "Ihre Anmeldung ist abgelaufen, daher wurde nichts bestellt. Melden Sie sich über Ihren Assistenten neu \
             an und bitten Sie ihn erneut um diesen Link.",
        ),
        Remark::Trouble => (
            "The shop did not answer as expected. You can safely try again: this page never orders twice.",
            "Der Shop hat nicht wie erwartet geantwortet. Sie können es erneut versuchen: Diese Seite bestellt nie \
             doppelt.",
        ),
        _ => return None,
    };
    Some(language.pick(english, german))
}

fn link_title(kind: &str, language: Language) -> &'static str {
    match kind {
        "terms_of_service" => language.pick("Terms and conditions", "AGB"),
        "privacy_policy" => language.pick("Privacy policy", "Datenschutz"),
        "refund_policy" => language.pick("Returns and withdrawal", "Widerruf"),
        "shipping_policy" => language.pick("Shipping terms", "Versandbedingungen"),
        _ => language.pick("Legal notice", "Impressum"),
    }
}
