//! A checkout's lines, amounts and details, as its page shows them.

use crate::pages::Language;
use crate::platform::commerce::{Address, Cart, Notice, money};
use crate::shopper::checkout::{Record, payment_methods};

pub struct Summary {
    /// Title, quantity with the price of one, and total.
    pub lines: Vec<[String; 3]>,
    pub amounts: Vec<(String, String)>,
    pub total: String,
    pub included_tax: Option<String>,
    /// A heading and its lines.
    pub facts: Vec<(&'static str, Vec<String>)>,
}

impl Summary {
    pub fn of(record: &Record, language: Language) -> Self {
        let (cart, say) = (record.cart(), |english, german| language.pick(english, german));
        let price = |amount| format_money(amount, &cart.currency, language);
        let lines = cart
            .lines
            .iter()
            .map(|it| [it.title.clone(), format!("{} × {}", it.quantity, price(it.unit_price)), price(it.total)]);
        let [shipping, billing] = record.details.addresses().unwrap_or_default();
        let (buyer, quote) = (&record.details.buyer, &record.quote);
        let mut facts = vec![(say("Shipping address", "Lieferadresse"), address_lines(&shipping))];
        if !billing.is_same_place(&shipping) {
            facts.push((say("Billing address", "Rechnungsadresse"), address_lines(&billing)));
        }
        let is_phone_used = quote.notices.iter().all(|notice| notice.code != Notice::PHONE_UNUSED);
        let phone = if is_phone_used { shipping.phone_number } else { String::new() };
        let name = format!("{} {}", buyer.first_name, buyer.last_name);
        let contact = [name, buyer.company.clone(), buyer.vat_id.clone(), buyer.email.clone(), phone];
        let after_order = payment_methods(record).into_iter().find(|method| method.is_selected);
        facts.push((say("Buyer", "Bestellt von"), contact.into_iter().filter(|line| !line.is_empty()).collect()));
        for (heading, method) in [
            (say("Shipping", "Versandart"), quote.selected_shipping()),
            (say("Payment", "Zahlungsart"), after_order.as_ref().or(quote.selected_payment())),
        ] {
            facts.extend(
                method.map(|it| (heading, [it.title.clone()].into_iter().chain(it.description.clone()).collect())),
            );
        }
        if !record.details.note.is_empty() {
            facts.push((say("Note", "Anmerkung"), vec![record.details.note.clone()]));
        }
        let tax =
            || language.pick(format!("Includes {} tax", price(cart.tax)), format!("Enthält {} MwSt.", price(cart.tax)));
        Self {
            lines: lines.collect(),
            amounts: amounts(&cart, language).into_iter().map(|(label, amount)| (label, price(amount))).collect(),
            total: price(cart.total),
            included_tax: (!cart.is_net && cart.tax > 0).then(tax),
            facts,
        }
    }
}

fn amounts(cart: &Cart, language: Language) -> Vec<(String, i64)> {
    let row = |english: &str, german: &str, amount| (language.pick(english, german).to_owned(), amount);
    let mut rows = vec![row("Subtotal", "Zwischensumme", cart.subtotal())];
    rows.extend(cart.discounts.iter().map(|discount| (discount.title.clone(), -discount.amount)));
    rows.extend(cart.shipping.map(|amount| row("Shipping", "Versand", amount)));
    rows.extend(cart.is_net.then(|| row("Tax", "MwSt.", cart.tax)));
    rows.extend((cart.rest() != 0).then(|| row("Fees and adjustments", "Gebühren und Anpassungen", cart.rest())));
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
