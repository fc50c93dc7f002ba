//! Symfony `security` expressions, as far as a proxy can decide them.

#[derive(Clone, Debug, PartialEq)]
pub struct AccessRule {
    pub expression: Expression,
    /// What a denied caller is told.
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Unknown,
}

/// What the gateway knows about a caller.
pub trait Credentials {
    /// Whether a verified token or a sign-in gives the caller this `ROLE_…`.
    fn has_role(&self, role: &str) -> bool;
    /// Whether the shop will see this header. `name` is in lower case.
    fn has_header(&self, name: &str) -> bool;
}

impl Expression {
    /// `None` when only the shop can tell.
    pub fn evaluate(&self, _caller: &impl Credentials) -> Option<bool> {
        None
    }
}
