use proptest::prelude::*;

use super::{Credentials, Expression};

/// Roles and headers in one list.
struct Caller<'a>(&'a [&'a str]);

impl Credentials for Caller<'_> {
    fn has_role(&self, role: &str) -> bool {
        self.0.contains(&role)
    }

    fn has_header(&self, name: &str) -> bool {
        self.0.contains(&name)
    }
}

/// `YES`, `NO` and `SHOP` stand for a role that the caller has, one that they lack, and a voter.
fn decide(text: &str) -> Option<bool> {
    let text = (text.replace("YES", "is_granted('ROLE_A')").replace("NO", "is_granted('ROLE_B')"))
        .replace("SHOP", "is_granted('CUSTOMER_OWNER', request.attributes.get('reference'))");
    Expression::parse(&text).evaluate(&Caller(&["ROLE_A", "x-guest"]))
}

#[test]
fn decides_what_it_can() {
    for (text, expected) in [
        ("YES and SHOP", None),
        ("NO and SHOP", Some(false)),
        ("SHOP || YES", Some(true)),
        ("YES or NO and NO", Some(true)),
        ("(YES or NO) and NO", Some(false)),
        ("not NO and NO", Some(false)),
        ("!!YES", Some(true)),
        ("request.headers.has(\"X_Guest\")", Some(true)),
        ("is_granted('PUBLIC_ACCESS')", Some(true)),
        ("NO and object.owner == user", Some(false)),
        ("NO and user.id not in [1, 2]", Some(false)),
        ("NO and user?.name != 'a or b'", Some(false)),
        ("not YES == user", None),
        ("NO and NO ? true : true", None),
        ("NO and NO xor YES", None),
        ("is_granted('ROLE_' ~ name)", None),
        ("NO and (YES", None),
        ("NO and 'open", None),
        ("", None),
    ] {
        assert_eq!(decide(text), expected, "{text}");
    }
}

#[test]
fn long_and_deep_expressions_leave_the_stack_alone() {
    let many = 100_000;
    assert_eq!(decide(&format!("{}NO{}", "(".repeat(many), ")".repeat(many))), None);
    assert_eq!(decide(&format!("{}NO", "!".repeat(many))), Some(false));
    assert_eq!(decide(&format!("{}NO", "true and ".repeat(many))), Some(false));
}

/// An expression's text, how tightly its outermost operator binds, and its value for each caller:
/// 0 is false, 1 unknown and 2 true. A caller's bits say which of `GRANTS` they have.
type Sample = (String, u8, [u8; 16]);
const GRANTS: [&str; 4] = ["x-a", "x-b", "ROLE_A", "ROLE_B"];

fn samples() -> impl Strategy<Value = Sample> {
    let leaf = (0..6_usize).prop_map(|choice| {
        let text = match choice {
            0 | 1 => format!("request.headers.has('{}')", GRANTS[choice].to_uppercase()),
            2 | 3 => format!("is_granted( \"{}\" )", GRANTS[choice]),
            4 => "is_granted('CUSTOMER_ACCESS')".to_owned(),
            _ => "object.owner(1, ')') == user".to_owned(),
        };
        let value = |caller: usize| if choice < 4 { 2 * (caller >> choice & 1) as u8 } else { 1 };
        (text, if choice == 5 { 2 } else { 3 }, std::array::from_fn(value))
    });
    leaf.prop_recursive(5, 32, 2, |inner| {
        (inner.clone(), inner, 0..3_usize, 0..2_usize).prop_map(|(a, b, operator, spelling)| {
            let word = [["or", "||"], ["and", "&&"], ["not", "!"]][operator][spelling];
            let binding = [0, 1, 3][operator];
            let [left, right] =
                [&a, &b].map(|(text, own, _)| if *own < binding { format!("({text})") } else { text.clone() });
            let text = if operator == 2 { format!("{word} {left}") } else { format!("{left} {word} {right}") };
            let value = |at: usize| [a.2[at].max(b.2[at]), a.2[at].min(b.2[at]), 2 - a.2[at]][operator];
            (text, binding, std::array::from_fn(value))
        })
    })
}

proptest! {
    #![proptest_config(crate::support::testing::seeded())]

    #[test]
    fn follows_three_valued_logic((text, _, values) in samples()) {
        let expression = Expression::parse(&text);
        for (caller, value) in values.into_iter().enumerate() {
            let held: Vec<_> = (0..4).filter(|bit| caller >> bit & 1 == 1).map(|bit| GRANTS[bit]).collect();
            prop_assert_eq!(expression.evaluate(&Caller(&held)), (value != 1).then_some(value == 2));
        }
        prop_assert_eq!(expression.needs_role(), values[..4] == [0; 4]);
    }

    #[test]
    fn noise_is_never_decided(text in r#"([()\[\]{}'"\\!&|?.,é ]|and|or|not|is_granted){0,30}"#) {
        prop_assert_eq!(decide(&text), None);
    }
}
