//! Members that an object has only under a condition, or as one of its subtypes. Each is optional.

use std::ptr;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::choices;
use super::inline::{CHOICES, Inliner, is_read_only, values_of};
use crate::source::openapi::{entries, strings};

/// The keywords kept for a conditional member. Its other constraints hold only under the condition.
const UNCONDITIONAL: [&str; 3] = ["type", "description", "items"];

impl<'d> Inliner<'d, '_> {
    pub fn add_variants(&mut self, schema: &mut Value, parts: &[&'d Value], depth: usize) {
        // A schema that lists no members accepts any already.
        if schema.get("properties").or(schema.get("anyOf")).is_none() {
            return;
        }
        let subtypes = self.subtypes(parts);
        let mut is_open = subtypes.is_none();
        let dependent = values_of(parts, "dependentSchemas").into_iter().flat_map(entries).map(|(_, source)| source);
        let conditional = ["then", "else", "if"].iter().flat_map(|keyword| values_of(parts, keyword)).chain(dependent);
        let sources =
            conditional.map(|source| (source, true)).chain(subtypes.into_iter().flatten().map(|it| (it, false)));

        let mut members: IndexMap<String, Vec<Value>> = IndexMap::new();
        for (source, is_conditional) in sources {
            let variant = choices::flatten(self.schema_of(vec![source], depth));
            is_open |= variant.get("additionalProperties").is_some_and(|others| *others != false);
            for name in strings(&variant["required"]) {
                members.entry(name.to_owned()).or_default();
            }
            for (name, member) in entries(&variant["properties"]) {
                let kept = entries(member).filter(|(keyword, _)| !is_conditional || UNCONDITIONAL.contains(keyword));
                members.entry(name.to_owned()).or_default().push(kept.map(|(key, it)| (key, it.clone())).collect());
            }
        }
        if !members.is_empty() {
            let read_only = self.members_where(parts, is_read_only);
            members.retain(|name, _| !read_only.contains(&name.as_str()) && schema["properties"].get(name).is_none());
        }
        for (name, variants) in members {
            schema["properties"][name] = choices::joined(variants);
        }
        if is_open {
            schema["additionalProperties"] = json!(true);
        }
    }

    /// What a `discriminator` maps to, unless a choice lists it. `None` when the subtypes cannot be told.
    fn subtypes(&self, parts: &[&'d Value]) -> Option<Vec<&'d Value>> {
        let has_choice = CHOICES.iter().any(|keyword| !values_of(parts, keyword).is_empty());
        let discriminator = values_of(parts, "discriminator").into_iter().next();
        let Some(discriminator) = discriminator.filter(|_| !has_choice) else { return Some(Vec::new()) };
        let target = |(_, to): (&str, &Value)| {
            let to = to.as_str()?;
            self.references.target(to).ok().or(self.references.root["components"]["schemas"].get(to))
        };
        let targets: Vec<_> = entries(&discriminator["mapping"]).map(target).collect::<Option<_>>()?;
        // A subtype inherits the mapping, but not the members of its siblings.
        let is_subtype =
            |target: &&Value| target.get("discriminator").is_none() && parts.iter().any(|part| ptr::eq(*part, *target));
        match targets.as_slice() {
            [] => None,
            all if all.iter().any(is_subtype) => Some(Vec::new()),
            _ => Some(targets.into_iter().filter(|target| parts.iter().all(|part| !ptr::eq(*part, *target))).collect()),
        }
    }
}
