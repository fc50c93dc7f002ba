//! What the checkout's page says, in English and German.

use askama::Template;

use crate::catalog::Endpoint;
use crate::platform::storefront::{Address, Basket, Notice, Payment, money};
use crate::server::page::Language;
use crate::shopper::checkout::{Record, Stage};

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
#[template(path = "checkout/page.html")]
pub struct Page {
    language: Language,
    shop_name: String,
    heading: &'static str,
    lead: Option<String>,
    alert: Option<&'static str>,
    /// The order is on its way, so the page reloads itself.
    is_waiting: bool,
    summary: Option<Summary>,
    /// The form's token and its button.
    form: Option<(String, &'static str)>,
    payment_url: Option<String>,
    links: Vec<(&'static str, String)>,
}

struct Summary {
    /// Title, quantity with the price of one, and total.
    lines: Vec<[String; 3]>,
    amounts: Vec<(String, String)>,
    total: String,
    included_tax: Option<String>,
    /// A heading and its lines.
    facts: Vec<(&'static str, Vec<String>)>,
}

impl Page {
    pub fn new(endpoint: &Endpoint, browser: Option<Language>, record: Option<&Record>, remark: Remark) -> Self {
        let language = browser.or_else(|| Language::from_tag(record?.language()?)).unwrap_or(Language::English);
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
            form: None,
            payment_url: None,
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
            Stage::Placed(placed) => Self {
                heading: say("Thank you for your order", "Vielen Dank für Ihre Bestellung"),
                lead: Some(format!("{} {}.", say("Your order number is", "Ihre Bestellnummer lautet"), placed.number)),
                alert: if matches!(placed.payment, Payment::NotStarted | Payment::Failed)
                    || remark == Remark::PaymentFailed
                {
                    Some(say(
                        "Your order is placed, but the payment did not go through. Please contact the shop, and do \
                         not order again.",
                        "Ihre Bestellung ist eingegangen, aber die Zahlung ist fehlgeschlagen. Bitte wenden Sie sich \
                         an den Shop und bestellen Sie nicht erneut.",
                    ))
                } else {
                    placed.total.filter(|total| *total != record.quote.basket.total).map(|_| {
                        say(
                            "The shop charged another total than the one you reviewed. Please contact the shop if you \
                             disagree.",
                            "Der Shop hat einen anderen Gesamtbetrag berechnet als angezeigt. Bitte wenden Sie sich \
                             an den Shop, wenn Sie nicht einverstanden sind.",
                        )
                    })
                },
                payment_url: match &placed.payment {
                    Payment::At(url) if remark == Remark::None => Some(url.clone()),
                    _ => None,
                },
                ..page
            },
            stage if stage.is_unknown() => Self {
                heading: say("The shop has not confirmed your order", "Der Shop hat Ihre Bestellung nicht bestätigt"),
                alert: Some(say(
                    "Your order was sent, but it is unknown whether it was placed. Do not order again. Look for a \
                     confirmation e-mail, or ask the shop.",
                    "Ihre Bestellung wurde gesendet, aber es ist unbekannt, ob sie eingegangen ist. Bestellen Sie \
                     nicht erneut. Achten Sie auf eine Bestätigung per E-Mail oder fragen Sie den Shop.",
                )),
                form: Some((String::new(), say("Check again", "Erneut prüfen"))),
                ..page
            },
            Stage::Claimed { .. } => Self {
                heading: say("Your order is being placed", "Ihre Bestellung wird übermittelt"),
                is_waiting: true,
                ..page
            },
            _ if !record.quote.is_ready() => Self {
                heading: say("This order cannot be placed yet", "Diese Bestellung ist noch nicht möglich"),
                lead: Some(format!("{} {back}", say("Nothing was ordered.", "Es wurde nichts bestellt."))),
                summary: None,
                ..page
            },
            _ => Self {
                heading: say("Review your order", "Bestellung prüfen"),
                alert: before_order(remark, language),
                form: Some((
                    record.review(shopper),
                    say("Order with obligation to pay", "Zahlungspflichtig bestellen"),
                )),
                ..page
            },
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

impl Summary {
    fn of(record: &Record, language: Language) -> Self {
        let (basket, say) = (record.basket(), |english, german| language.pick(english, german));
        let price = |amount| format_money(amount, &basket.currency, language);
        let lines = basket
            .lines
            .iter()
            .map(|it| [it.title.clone(), format!("{} × {}", it.quantity, price(it.unit_price)), price(it.total)]);
        let [shipping, billing] = record.draft.addresses().unwrap_or_default();
        let (buyer, quote) = (&record.draft.buyer, &record.quote);
        let mut facts = vec![(say("Shipping address", "Lieferadresse"), address_lines(&shipping))];
        if !billing.is_same_place(&shipping) {
            facts.push((say("Billing address", "Rechnungsadresse"), address_lines(&billing)));
        }
        let is_phone_used = quote.notices.iter().all(|notice| notice.code != Notice::PHONE_UNUSED);
        let phone = if is_phone_used { shipping.phone_number } else { String::new() };
        let contact = [format!("{} {}", buyer.first_name, buyer.last_name), buyer.email.clone(), phone];
        facts.push((say("Buyer", "Bestellt von"), contact.into_iter().filter(|line| !line.is_empty()).collect()));
        for (heading, method) in [
            (say("Shipping", "Versandart"), quote.selected_shipping()),
            (say("Payment", "Zahlungsart"), quote.selected_payment()),
        ] {
            facts.extend(
                method.map(|it| (heading, [it.title.clone()].into_iter().chain(it.description.clone()).collect())),
            );
        }
        let tax = || {
            language.pick(format!("Includes {} tax", price(basket.tax)), format!("Enthält {} MwSt.", price(basket.tax)))
        };
        Self {
            lines: lines.collect(),
            amounts: amounts(&basket, language).into_iter().map(|(label, amount)| (label, price(amount))).collect(),
            total: price(basket.total),
            included_tax: (!basket.is_net && basket.tax > 0).then(tax),
            facts,
        }
    }
}

fn amounts(basket: &Basket, language: Language) -> Vec<(String, i64)> {
    let row = |english: &str, german: &str, amount| (language.pick(english, german).to_owned(), amount);
    let mut rows = vec![row("Subtotal", "Zwischensumme", basket.subtotal())];
    rows.extend(basket.discounts.iter().map(|discount| (discount.title.clone(), -discount.amount)));
    rows.extend(basket.shipping.map(|amount| row("Shipping", "Versand", amount)));
    rows.extend(basket.is_net.then(|| row("Tax", "MwSt.", basket.tax)));
    rows.extend((basket.rest() != 0).then(|| row("Fees and adjustments", "Gebühren und Anpassungen", basket.rest())));
    rows
}

fn address_lines(address: &Address) -> Vec<String> {
    let lines = [
        format!("{} {}", address.first_name, address.last_name),
        address.company.clone(),
        address.street_address.clone(),
        address.extended_address.clone(),
        format!("{} {}", address.postal_code, address.address_locality),
        format!("{} {}", address.address_region, address.address_country).trim().to_owned(),
    ];
    lines.into_iter().filter(|line| !line.is_empty()).collect()
}

fn format_money(amount: i64, currency: &str, language: Language) -> String {
    let (decimals, (thousands, point)) = (money::decimals(currency) as usize, language.pick((',', '.'), ('.', ',')));
    let digits = format!("{:0width$}", amount.unsigned_abs(), width = decimals + 1);
    let mut number = String::new();
    for (digit, left) in digits.chars().zip((0..digits.len()).rev()) {
        number.push(digit);
        match left.checked_sub(decimals) {
            Some(0) if decimals > 0 => number.push(point),
            Some(whole) if whole > 0 && whole % 3 == 0 => number.push(thousands),
            _ => {}
        }
    }
    let sign = if amount < 0 { "−" } else { "" };
    match (currency, language) {
        ("EUR", Language::English) => format!("{sign}€{number}"),
        ("EUR", Language::German) => format!("{sign}{number}\u{a0}€"),
        _ => format!("{sign}{number}\u{a0}{currency}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_read_as_each_language_writes_them() {
        assert_eq!(format_money(123_456_789, "EUR", Language::English), "€1,234,567.89");
        assert_eq!(format_money(-5, "EUR", Language::German), "−0,05\u{a0}€");
        assert_eq!(format_money(39_840, "JPY", Language::German), "39.840\u{a0}JPY");
    }
}
