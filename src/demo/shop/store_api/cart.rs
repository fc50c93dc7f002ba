//! A cart as it is stored: what was asked for, without prices.

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Cart {
    pub lines: Vec<Line>,
    /// The voucher's code, as it was typed.
    pub code: Option<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Line {
    /// Chosen by the caller. Two lines can hold the same product.
    pub id: String,
    pub product_id: String,
    pub quantity: u32,
}

impl Cart {
    /// Quantities under the same line id add up.
    pub fn add(&mut self, line: Line) {
        match self.lines.iter_mut().find(|held| held.id == line.id) {
            Some(held) => held.quantity = held.quantity.saturating_add(line.quantity),
            None => self.lines.push(line),
        }
    }

    pub fn pieces(&self) -> u64 {
        self.lines.iter().map(|line| u64::from(line.quantity)).sum()
    }

    pub fn absorb(&mut self, other: Self) {
        other.lines.into_iter().for_each(|line| self.add(line));
        self.code = self.code.take().or(other.code);
    }
}
