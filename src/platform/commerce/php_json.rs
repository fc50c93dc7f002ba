//! Reads PHP's JSON, in which numbers may be text and an empty map is a list.

use serde_json::Value;

pub trait PhpJson {
    /// Empty unless it is text or a number.
    fn text(&self) -> String;

    fn filled(&self) -> Option<String> {
        Some(self.text()).filter(|text| !text.trim().is_empty())
    }

    fn number(&self) -> Option<f64>;

    fn whole(&self) -> Option<i64> {
        self.number().map(|number| number.round() as i64)
    }

    /// Below zero counts as zero.
    fn count(&self) -> Option<u32> {
        self.number().map(|number| number as u32)
    }

    fn list(&self) -> &[Value];

    /// The items of a list, or the values of a map.
    fn each(&self) -> impl Iterator<Item = &Value>;
}

impl PhpJson for Value {
    fn text(&self) -> String {
        match self {
            Self::String(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            _ => String::new(),
        }
    }

    fn number(&self) -> Option<f64> {
        self.as_f64().or_else(|| self.as_str()?.parse().ok())
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn each(&self) -> impl Iterator<Item = &Value> {
        self.list().iter().chain(self.as_object().into_iter().flat_map(|map| map.values()))
    }
}
