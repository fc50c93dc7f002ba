//! Finding a password at any depth of an operation's input.

use std::collections::HashSet;

use serde_json::Value;

use super::references::References;
use super::{entries, is_set, items};
use crate::source::login::is_password;

/// Searches the document's schemas, since the published ones are cut at a depth and may have lost the password.
pub(super) struct PasswordSearch<'d> {
    references: &'d References<'d>,
    /// Schemas from which no password can be reached.
    harmless: HashSet<*const Value>,
}

impl<'d> PasswordSearch<'d> {
    pub fn new(references: &'d References<'d>) -> Self {
        Self { references, harmless: HashSet::new() }
    }

    pub fn finds(&mut self, name: &str, schema: &'d Value) -> bool {
        let mut visited = HashSet::new();
        let mut open = vec![(name, schema)];
        while let Some((name, schema)) = open.pop() {
            if is_set(&schema["readOnly"]) {
                continue;
            }
            if is_password(name, schema) || schema["format"] == "password" {
                return true;
            }
            let address = std::ptr::from_ref(schema);
            if self.harmless.contains(&address) || !visited.insert(address) {
                continue;
            }
            for (keyword, value) in entries(schema) {
                match keyword {
                    "properties" | "patternProperties" => open.extend(entries(value)),
                    "$ref" => {
                        let target = value.as_str().and_then(|to| self.references.target(to).ok());
                        open.extend(target.map(|target| ("", target)));
                    }
                    "allOf"
                    | "anyOf"
                    | "oneOf"
                    | "prefixItems"
                    | "items"
                    | "then"
                    | "else"
                    | "additionalProperties" => {
                        open.extend(items(value).iter().chain([value]).map(|part| ("", part)));
                    }
                    _ => {}
                }
            }
        }
        self.harmless.extend(visited);
        false
    }
}
