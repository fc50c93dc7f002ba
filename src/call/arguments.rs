//! Checks a call's arguments against a tool's inputs. The reader of an error is a model that will try again.

use std::borrow::Cow;

use super::Failure;
use crate::catalog::inputs::{BodyForm, Input, Inputs};
use crate::operation::Place;
use crate::support::json::{Json, Member};
use crate::support::problem::{closest, shortened};

const MAX_FAULTS: usize = 10;

pub struct Arguments<'a> {
    /// One per input, with fixed and default values filled in.
    pub values: Vec<Option<Json<'a>>>,
    /// Further fields of an open body.
    pub extra: Vec<Member<'a>>,
}

impl<'a> Arguments<'a> {
    pub fn value(&self, position: usize) -> Option<Json<'a>> {
        *self.values.get(position)?
    }

    /// Empty when the argument is absent.
    pub fn text(&self, position: usize) -> Cow<'a, str> {
        self.value(position).map(Json::to_plain).unwrap_or_default()
    }

    pub fn has_body(&self, inputs: &Inputs) -> bool {
        let is_in_body = |(input, value): (&Input, &Option<_>)| input.place == Place::Body && value.is_some();
        matches!(inputs.body, BodyForm::Fields { required: true, .. })
            || !self.extra.is_empty()
            || inputs.all.iter().zip(&self.values).any(is_in_body)
    }
}

pub fn validate<'a>(inputs: &'a Inputs, given: Json<'a>) -> Result<Arguments<'a>, Failure> {
    let mut arguments = Arguments { values: vec![None; inputs.all.len()], extra: Vec::new() };
    let mut faults = Vec::new();
    for (name, value) in given.members() {
        match inputs.all.iter().position(|input| input.offered && input.argument == name) {
            Some(index) if arguments.values[index].is_some() => faults.push(format!("`{name}` is given twice.")),
            Some(index) if value.is_null() && inputs.all[index].place != Place::Body => {}
            Some(index) => {
                let value = without_zero_fraction(value, &inputs.all[index]);
                faults.extend(faults_of(&inputs.all[index], value));
                arguments.values[index] = Some(value);
            }
            None if is_extra_field(inputs, &name) => arguments.extra.push((name, value)),
            None => faults.push(unknown(inputs, &name)),
        }
        if faults.len() >= MAX_FAULTS {
            return Err(Failure::BadArguments(faults.join(" ")));
        }
    }
    for (input, value) in inputs.all.iter().zip(&mut arguments.values) {
        *value = value.or(input.fallback.as_deref().map(Json::trusted));
    }
    for (input, value) in inputs.all.iter().zip(&arguments.values) {
        if value.is_none() && input.required && (inputs.always_needs(input) || arguments.has_body(inputs)) {
            faults.push(format!("`{}` is required.", input.argument));
        }
    }
    if faults.is_empty() { Ok(arguments) } else { Err(Failure::BadArguments(faults.join(" "))) }
}

/// JSON Schema takes `42.0` for an integer, which a shop's route would not.
fn without_zero_fraction<'a>(value: Json<'a>, input: &Input) -> Json<'a> {
    let Some((whole, fraction)) =
        value.text().split_once('.').filter(|_| value.is_number() && input.place != Place::Body)
    else {
        return value;
    };
    let wants_integer =
        || !input.validator.faults("", &value.text().parse::<f64>().map_or(0.5, |it| it + 0.5).into()).is_empty();
    if fraction.bytes().all(|digit| digit == b'0') && wants_integer() { Json::trusted(whole) } else { value }
}

fn faults_of(input: &Input, value: Json<'_>) -> Vec<String> {
    let name = &input.argument;
    // The text is what reaches the shop, so it must not say more than the tree that is checked.
    if (value.is_object() || value.is_list())
        && let Some(key) = value.repeated_key()
    {
        return vec![format!("`{name}` has the key `{}` twice.", shortened(&key))];
    }
    match serde_json::from_str(value.text()) {
        Ok(tree) => input.validator.faults(name, &tree),
        Err(_) => vec![format!("`{name}` holds a number that is out of range, or text that is not valid Unicode.")],
    }
}

/// Never the name of another input, or a caller could set a hidden or fixed field.
fn is_extra_field(inputs: &Inputs, name: &str) -> bool {
    let is_taken = |input: &Input| input.argument == name || (input.place == Place::Body && input.wire_name == name);
    matches!(inputs.body, BodyForm::Fields { open: true, .. }) && !inputs.all.iter().any(is_taken)
}

fn unknown(inputs: &Inputs, name: &str) -> String {
    let known = inputs.offered().map(|input| input.argument.as_str());
    let renamed = inputs.offered().find(|input| input.wire_name == name).map(|input| input.argument.as_str());
    let hint = match renamed.or_else(|| closest(name, known.clone())) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None if known.clone().next().is_none() => "This tool takes none.".into(),
        None => format!("The arguments are: {}.", known.collect::<Vec<_>>().join(", ")),
    };
    format!("There is no argument `{}`. {hint}", shortened(name))
}
