//! Single rules of the search. `tests/search_quality` measures the ranking as a whole.

use proptest::prelude::*;

use super::*;

const TOOLS: [(&str, &str, &str); 10] = [
    ("shop-toolsets-list", "", "Lists groups of tools, such as cart, order and product."),
    ("readCartGet", "/cart", "The cart."),
    ("readCart", "/cart", "The cart."),
    ("read_cart", "/old-cart", "The cart."),
    ("removeLineItem", "/cart/item", "Takes an item out of the cart."),
    ("listOrders", "/orders", "The customer's orders."),
    ("searchProducts", "/search", "Finds products."),
    ("readShippingMethod", "/shipping", "The shipping methods."),
    ("readBonusPoints", "/bonus", "The balance."),
    ("readV1Page20", "/page", "A page."),
];

fn index(extra: &[&[&str]]) -> Index {
    let extra: Vec<Vec<_>> = extra.iter().map(|group| group.iter().map(ToString::to_string).collect()).collect();
    let entries = TOOLS.map(|(name, path, description)| Entry {
        name,
        title: "",
        description,
        toolset: "",
        path,
        parameters: vec!["pageLimit"],
        read_only: !name.starts_with("remove"),
    });
    Index::new(entries, Vocabulary::new(&extra))
}

fn names(index: &Index, query: &str) -> Vec<&'static str> {
    index.search(query, 3, |_| true).iter().map(|hit| TOOLS[hit.position].0).collect()
}

#[test]
fn words_are_cut_at_humps_and_separators() {
    let words = words::of_text("readSEOUrl get_cart-items/{id} SKUs I'd Größe gro\u{308}sse");
    assert_eq!(words.join(" "), "read seo url get cart items id skus id groesse groesse");
}

#[test]
fn the_vocabulary_starts_with_the_actions() {
    let vocabulary = Vocabulary::new(&[]);
    let concept = |name| vocabulary.concept(name).unwrap();
    assert_eq!([concept("read"), concept("search")], [Concept::READ, Concept::SEARCH]);
    assert!(["add", "update", "remove", "cancel", "complete"].map(concept).iter().all(|action| action.is_write()));
    assert_eq!([concept("remove"), concept("cancel")], Concept::DISCARDING);
    assert!(!concept("product").is_action() && !concept("tool").is_action());
}

#[test]
fn a_tool_called_by_name_comes_first() {
    let index = index(&[]);
    for (name, _, _) in TOOLS {
        assert_eq!(names(&index, name)[0], name);
        assert_eq!(names(&index, &format!("list my orders, or rather `{name}`."))[0], name);
    }
    assert_eq!(index.search("READ BONUS POINTS", 1, |_| true)[0].matched_in[..2], ["name:exact-tokens", "name:token"]);
}

#[test]
fn other_words_for_a_thing_find_it() {
    let index = index(&[]);
    let cases = [
        ("baskets", "readCart"),
        ("Warenkörbe", "readCart"),
        ("take the blue mug out", "removeLineItem"),
        ("Bestellungen", "listOrders"),
        ("Versandoptionen", "readShippingMethod"),
        ("shiping", "readShippingMethod"),
        ("my purchse", "listOrders"),
        ("sandals", "searchProducts"),
    ];
    for (query, tool) in cases {
        assert_eq!(names(&index, query).first(), Some(&tool), "{query}");
    }
}

#[test]
fn a_merchant_adds_words_and_phrases() {
    let extended = index(&[&["Treue-Herzen", "bonus points"], &["tote", "basket"], &[], &["", "?"]]);
    for (query, tool) in [("meine Treue Herzen", "readBonusPoints"), ("show my totes", "readCart")] {
        assert_eq!(names(&extended, query)[0], tool);
        assert_ne!(names(&index(&[]), query)[0], tool);
    }
    assert_eq!(names(&extended, "bonus")[0], "readBonusPoints");
}

#[test]
fn ids_change_nothing() {
    let index = index(&[]);
    let with_ids = "order 0191f3a2-face-4d1e-9f00-aa11bb22cc33 CART-2024 cart@example.com https://example.com/cart";
    assert_eq!(index.search(with_ids, 5, |_| true), index.search("order", 5, |_| true));
}

#[test]
fn a_query_without_content_finds_nothing() {
    let index = index(&[]);
    for query in ["", " \n", "?!", "the of and", "12345", "what is it"] {
        assert_eq!(names(&index, query), [""; 0], "{query}");
    }
    assert_eq!(Index::new([], Vocabulary::new(&[])).search("cart", 3, |_| true), []);
}

#[test]
fn duplicates_and_discovery_tools_make_way() {
    let index = index(&[]);
    assert_eq!(names(&index, "cart"), ["readCart", "read_cart", "removeLineItem"]);
    assert_eq!(names(&index, "which tools are there")[0], "shop-toolsets-list");
    let without_original = index.search("cart", 1, |position| TOOLS[position].0 != "readCart");
    assert_eq!(TOOLS[without_original[0].position].0, "readCartGet");
}

#[test]
fn only_the_start_of_a_long_query_is_read() {
    let index = index(&[]);
    assert_eq!(names(&index, &format!("orders {} cart", "ä".repeat(1 << 20))), names(&index, "orders"));
}

#[test]
fn any_query_gives_allowed_tools_in_order() {
    let index = index(&[]);
    let config = crate::support::testing::seeded();
    proptest!(config, |(query in "(\\PC{0,12}|readCart|take|out|orders|versandkosten|[ .,^#]){0,20}", limit in 0..5_usize)| {
        let hits = index.search(&query, limit, |position| position % 2 == 1);
        prop_assert!(hits.len() <= limit && hits.is_sorted_by(|a, b| a.score >= b.score));
        prop_assert!(hits.iter().all(|hit| hit.position % 2 == 1 && hit.score.is_finite() && !hit.matched_in.is_empty()));
    });
}
