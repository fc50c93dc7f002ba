//! What each Store API route does to the shop, which its method does not tell.

use super::route_of;
use crate::operation::{Annotations, Operation};

/// Any other POST counts as a write.
const READS_BY_POST: &[&str] = &[
    "/account/customer",
    "/account/customer-recovery-is-expired",
    "/account/list-address",
    "/account/newsletter-recipient",
    "/breadcrumb/*",
    "/category",
    "/category/*",
    "/checkout/cart",
    "/cms/*",
    "/country",
    "/country-state/*",
    "/currency",
    "/customer/wishlist",
    "/document/download/*/*",
    "/landing-page/*",
    "/language",
    "/media",
    "/navigation/*/*",
    "/order",
    "/payment-method",
    "/product",
    "/product-listing/*",
    "/product/*",
    "/product/*/cross-selling",
    "/product/*/find-variant",
    "/product/*/reviews",
    "/salutation",
    "/search",
    "/search-suggest",
    "/seo-url",
    "/shipping-method",
    "/sitemap",
    "/sitemap/*",
    // Shopware's commercial extensions.
    "/advanced-product-catalogs/categories",
    "/approval-rule",
    "/budget/*",
    "/budgets",
    "/checkout/budget/*/statistic",
    "/checkout/budgets",
    "/dsr/appointment/*/download-ics",
    "/dsr/customer/wishlist-product-ids",
    "/dsr/product-listing",
    "/employee",
    "/employee/context",
    "/organization-unit/*",
    "/organization-units",
    "/pending-order/*",
    "/pending-order/*/payment-method",
    "/pending-orders",
    "/product/image-upload-search/search-term",
    "/product/natural-language/search-term",
    "/quote/*",
    "/quote/*/documents",
    "/quote/*/line-item-history-listing",
    "/quote/*/line-item-listing",
    "/quote/*/product-search",
    "/quote/document/download/*/*",
    "/quotes",
    "/role",
    "/shopping-list/*",
    "/shopping-lists",
    "/swag_customized_products_template",
    "/swag_customized_products_template_configuration",
    "/swag_customized_products_template_option",
    "/swag_customized_products_template_option_value",
];

/// Routes that write whatever the method. So does everything below `/script/`, which runs an app's code.
const ALWAYS_WRITES: &[&str] = &["/handle-payment", "/checkout/gateway", "/context/gateway", "/paypal/vault-token"];

/// POST routes that only add something.
const ADDITIONS: &[&str] = &[
    "/account/address",
    "/checkout/cart/line-item",
    "/contact-form",
    "/customer/wishlist/add/*",
    "/customer/wishlist/merge",
    "/newsletter/subscribe",
];

/// PATCH routes that set a value, so that repeating them changes nothing more.
const SETTERS: &[&str] = &[
    "/account/address/*",
    "/account/address/default-billing/*",
    "/account/address/default-shipping/*",
    "/checkout/cart/line-item",
    "/context",
];

/// Routes that log in or take a password although their path does not say so.
const LOGINS: &[&str] = &[
    "/account/change-email",
    "/account/convert-guest",
    "/context/gateway",
    "/dsr/appointment/*/join-as-client",
    "/dsr/customer/migrate-visitor-session",
    "/paypal/express/prepare-checkout",
];

pub fn correct_operation(operation: &mut Operation) {
    let route = route_of(&operation.path);
    let route = route.as_str();
    operation.handles_login |= LOGINS.contains(&route);
    let known = match operation.method.as_str() {
        // These hand the call to a payment provider or an app.
        _ if ALWAYS_WRITES.contains(&route) || route.starts_with("/script/") => {
            Annotations { open_world: true, ..Annotations::WRITE }
        }
        "POST" if READS_BY_POST.contains(&route) => Annotations::READ,
        "POST" if ADDITIONS.contains(&route) => Annotations { destructive: false, ..Annotations::WRITE },
        "PATCH" if SETTERS.contains(&route) => Annotations { idempotent: true, ..Annotations::WRITE },
        _ => return,
    };
    operation.annotations = Annotations { title: operation.annotations.title.take(), ..known };
}
