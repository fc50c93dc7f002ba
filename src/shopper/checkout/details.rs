//! A checkout's arguments, and what is still missing from it.

use serde::Deserialize;
use serde_json::Value;

use crate::platform::storefront::{Address, Draft, Fault, Field, Notice, Quote};
use crate::shopper::arguments::{CartRequest, Unused, parse};

/// The id of an address that is not among the customer's saved ones.
const GIVEN_ADDRESS: &str = "address";
const MAX_NAMED_KEYS: usize = 5;
/// The keys that are read at each place, and those that UCP or a result has there, which a client may send back.
const KNOWN_KEYS: [(&str, &str); 7] = [
    (
        "",
        "cart_id line_items discounts context buyer fulfillment payment ucp id status currency totals included_tax \
         expires_at order messages links continue_url signals attribution",
    ),
    ("/buyer", "email first_name last_name phone_number salutation accepts_privacy_policy"),
    ("/fulfillment", "methods available_methods"),
    ("/fulfillment/methods/0", "destinations selected_destination_id groups id type line_item_ids"),
    ("/fulfillment/methods/0/groups/0", "selected_option_id id line_item_ids options"),
    ("/payment", "instruments"),
    ("/discounts", "codes applied"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CheckoutRequest {
    pub cart_id: Option<String>,
    #[serde(flatten)]
    pub cart: CartRequest,
    buyer: BuyerRequest,
    fulfillment: Fulfillment,
    payment: PaymentRequest,
    #[serde(skip)]
    unknown_keys: Vec<String>,
}

#[derive(Default, Deserialize)]
struct BuyerRequest {
    email: Option<String>,
    first_name: Option<String>,
    last_name: Option<String>,
    phone_number: Option<String>,
    salutation: Option<String>,
    accepts_privacy_policy: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fulfillment {
    methods: Vec<Method>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Method {
    destinations: Vec<Address>,
    selected_destination_id: Option<String>,
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    selected_option_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PaymentRequest {
    instruments: Vec<Instrument>,
}

#[derive(Deserialize)]
struct Instrument {
    id: Option<String>,
    selected: Option<bool>,
    billing_address: Option<Address>,
    credential: Unused,
}

impl CheckoutRequest {
    pub fn read(given: &Value) -> Result<Self, Fault> {
        let unknown = KNOWN_KEYS.iter().flat_map(|(place, known)| {
            let keys = given.pointer(place).and_then(Value::as_object).into_iter().flat_map(|members| members.keys());
            keys.filter(|key| !known.split(' ').any(|name| name == *key))
        });
        let named = unknown.take(MAX_NAMED_KEYS).map(|key| format!("`{}`", crate::problem::shortened(key)));
        Ok(Self { unknown_keys: named.collect(), ..parse("checkout", given)? })
    }

    pub fn ignored(&self) -> Option<Notice> {
        let text = format!(
            "Unknown here, and so ignored: {}. Shipping is chosen by \
             `fulfillment.methods[0].groups[0].selected_option_id`, \
             and payment by `payment.instruments[0].id`.",
            self.unknown_keys.join(", ")
        );
        (!self.unknown_keys.is_empty()).then(|| Notice::warning("ignored", text))
    }

    /// All that completing a checkout may still change.
    pub fn only_payment(self) -> Self {
        Self { payment: self.payment, unknown_keys: self.unknown_keys, ..Self::default() }
    }

    /// A signed-in customer's e-mail address and name are those of the account.
    pub fn apply(&self, draft: &mut Draft, saved: &[Address], is_customer: bool) -> Result<(), Fault> {
        let (given, buyer) = (&self.buyer, &mut draft.buyer);
        let identity = [
            (&given.email, &mut buyer.email),
            (&given.first_name, &mut buyer.first_name),
            (&given.last_name, &mut buyer.last_name),
        ];
        let rest = [(&given.phone_number, &mut buyer.phone_number), (&given.salutation, &mut buyer.salutation)];
        for (given, own) in identity.into_iter().filter(|_| !is_customer).chain(rest) {
            given.iter().for_each(|given| own.clone_from(given));
        }
        buyer.accepts_privacy_policy = given.accepts_privacy_policy.unwrap_or(buyer.accepts_privacy_policy);

        if let Some(method) = self.fulfillment.methods.first() {
            draft.address = method.destination(saved, draft.address.as_ref())?.or(draft.address.take());
            draft.shipping =
                method.groups.first().and_then(|it| it.selected_option_id.clone()).or(draft.shipping.take());
        }
        if let Some(instrument) = self.payment.chosen()? {
            draft.payment = instrument.id.clone().or(draft.payment.take());
            let given = instrument.billing_address.as_ref().map(checked).transpose()?;
            // One that is only sent back keeps its id, and so stays the saved one.
            let edited = given.filter(|given| !draft.billing.as_ref().is_some_and(|own| repeats(given, own)));
            draft.billing = edited.or(draft.billing.take());
        }
        Ok(())
    }
}

impl Method {
    fn destination(&self, saved: &[Address], current: Option<&Address>) -> Result<Option<Address>, Fault> {
        let stated = || self.destinations.iter().filter(|address| !address.is_same_place(&Address::default()));
        let id = self.selected_destination_id.as_ref().or(self.destinations.first().map(|address| &address.id));
        let chosen = match id {
            None => return Ok(None),
            Some(id) => stated().chain(saved).chain(current).find(|address| address.id == *id),
        };
        let unknown = || Fault::BadArguments("`selected_destination_id` names none of the destinations.".into());
        let mut address = checked(chosen.or_else(|| stated().find(|it| it.id.is_empty())).ok_or_else(unknown)?)?;
        match saved.iter().find(|it| it.id == address.id) {
            Some(own) if repeats(&address, own) => address.clone_from(own),
            None if !address.id.is_empty() => {}
            _ => address.id = GIVEN_ADDRESS.into(),
        }
        Ok(Some(address))
    }
}

impl PaymentRequest {
    fn chosen(&self) -> Result<Option<&Instrument>, Fault> {
        let refuse = |text: &str| Err(Fault::BadArguments(text.into()));
        if self.instruments.iter().any(|instrument| instrument.credential.is_some()) {
            return refuse(
                "Leave out `credential`. The buyer pays with the shop's own methods, and no card data passes here.",
            );
        }
        let selected: Vec<_> = self.instruments.iter().filter(|instrument| instrument.selected == Some(true)).collect();
        match (selected.as_slice(), self.instruments.as_slice()) {
            ([one], _) => Ok(Some(one)),
            ([], [only]) if only.selected.is_none() => Ok(Some(only)),
            ([], _) => Ok(None),
            _ => refuse("Only one of the payment `instruments` can be `selected`."),
        }
    }
}

/// UCP has no `company`, so a client may leave it out of an address that it sends back.
fn repeats(given: &Address, own: &Address) -> bool {
    given.is_same_place(own) || given.is_same_place(&Address { company: String::new(), ..own.clone() })
}

fn checked(address: &Address) -> Result<Address, Fault> {
    let country = address.address_country.to_ascii_uppercase();
    if !matches!(country.as_bytes(), [] | [b'A'..=b'Z', b'A'..=b'Z']) {
        return Err(Fault::BadArguments("`address_country` must be a two-letter code, such as DE.".into()));
    }
    Ok(Address { address_country: country, ..address.clone() })
}

/// What any shop needs, where this one has not objected already.
pub fn missing(draft: &Draft, quote: &Quote) -> Vec<Notice> {
    let (mut notices, buyer) = (Vec::new(), &draft.buyer);
    let mut lack = |field, text: &str| notices.push(Notice::error("missing", text).at(field));
    if quote.basket.lines.is_empty() {
        lack(Field::Lines, "There is nothing to order. Send `line_items`.");
    }
    for (value, field, name) in [
        (&buyer.email, Field::Email, "e-mail address"),
        (&buyer.first_name, Field::FirstName, "first name"),
        (&buyer.last_name, Field::LastName, "last name"),
    ] {
        if value.is_empty() {
            lack(field, &format!("Ask for the buyer's {name}."));
        }
    }
    let parts = "street_address, postal_code, address_locality and address_country";
    if !draft.address.as_ref().is_some_and(Address::is_whole) {
        lack(Field::Address, &format!("Ask for the shipping address, with {parts}."));
    }
    if draft.billing.as_ref().is_some_and(|address| !address.is_whole()) {
        lack(Field::Billing, &format!("The billing address needs {parts}."));
    }
    // Glue would object only to the order itself.
    let is_email = buyer.email.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.'));
    let is_reported = quote.notices.iter().any(|notice| notice.field == Some(Field::Email));
    if !buyer.email.is_empty() && (!is_email || buyer.email.contains(' ')) && !is_reported {
        notices.push(Notice::error("invalid", "This is not an e-mail address.").at(Field::Email));
    }
    let is_all_else_there = notices.is_empty() && quote.is_ready();
    for (choices, field, name) in
        [(&quote.shipping, Field::Shipping, "shipping"), (&quote.payment, Field::Payment, "payment")]
    {
        let notice = match choices.is_empty() {
            _ if choices.iter().any(|choice| choice.is_selected) => continue,
            false => {
                Notice::error("invalid", format!("That {name} method is not available. Select one of those listed."))
            }
            true if !is_all_else_there => continue,
            true if field == Field::Shipping => {
                Notice::error("address_undeliverable", "The shop cannot ship this order there.")
            }
            true => Notice::error("payment_unavailable", "The shop offers no payment method for this order."),
        };
        notices.push(notice.at(field));
    }
    notices
}
