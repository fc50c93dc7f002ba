//! What the claims of Glue's access tokens mean.

use serde_json::Value;

pub fn role_of(scope: &str) -> String {
    format!("ROLE_{}", scope.to_ascii_uppercase().replace('-', "_"))
}

/// Glue's subject is a string that holds JSON.
pub fn customer_reference(subject: &str) -> Option<String> {
    let subject: Value = serde_json::from_str(subject).ok()?;
    let reference = subject.get("customer_reference")?.as_str()?;
    (!reference.is_empty()).then(|| reference.to_owned())
}
