//! Finds tools by what a shopper wants.
