//! JSON text as the content of a JSON string, which every result needs for its text block.
//!
//! General escapers branch at each quote, and JSON is full of quotes. But valid JSON has only five bytes that need
//! escaping, and each just gets a backslash before it. So one shuffle escapes eight bytes, without a branch.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

/// For each bit mask of eight bytes, the shuffle that puts a backslash (lane 8) before every marked byte.
static SPREAD: [[u8; 16]; 256] = {
    let mut table = [[8; 16]; 256];
    let mut marks = 0;
    while marks < 256 {
        let (mut from, mut to) = (0, 0);
        while from < 8 {
            to += (marks >> from) & 1;
            table[marks][to] = from as u8;
            (from, to) = (from + 1, to + 1);
        }
        marks += 1;
    }
    table
};

/// Indexed by control character: the escape letters of tab, line feed and carriage return.
const LETTERS: &[u8; 16] = b"         tn  r  ";
/// How much is escaped on the stack before it is appended.
const BLOCK: usize = 512;

/// `json` must be valid JSON.
pub fn push_escaped_json(out: &mut Vec<u8>, json: &[u8]) {
    let (lanes, rest) = json.as_chunks();
    let mut padded = [b' '; 16];
    padded[..rest.len()].copy_from_slice(rest);
    dispatch!(Level::new(), simd => {
        let mut escaped = [0; 2 * BLOCK + 16];
        for block in lanes.chunks(BLOCK / 16).chain([[padded].as_slice()]) {
            let length = escape_block(simd, block, &mut escaped);
            out.extend_from_slice(&escaped[..length]);
        }
    });
    out.truncate(out.len() - (16 - rest.len()));
}

// Inlined, so that it is compiled for the instructions that `dispatch` has chosen.
#[inline(always)]
fn escape_block<S: Simd>(simd: S, block: &[[u8; 16]], escaped: &mut [u8; 2 * BLOCK + 16]) -> usize {
    let (letters, backslashes) = (u8x16::from_slice(simd, LETTERS), u8x16::splat(simd, b'\\'));
    let mut length = 0;
    for lanes in block {
        let bytes = u8x16::from_slice(simd, lanes);
        let is_control = bytes.simd_lt(b' ');
        let [low_marks, high_marks, ..] =
            (bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | is_control).to_bitmask().to_le_bytes();
        let bytes = is_control.select(letters.swizzle_dyn(bytes), bytes);
        // Each half: its eight bytes, then backslashes.
        let (low, high) = (backslashes.slide::<8>(bytes).rotate_elements_left::<8>(), bytes.slide::<8>(backslashes));
        for (half, marks) in [(low, low_marks), (high, high_marks)] {
            let spread = half.swizzle_dyn(u8x16::from_slice(simd, &SPREAD[usize::from(marks)]));
            // The `%` never changes the value, but lets the compiler drop the bounds check.
            spread.store_slice(&mut escaped[length % (2 * BLOCK)..][..16]);
            length += 8 + marks.count_ones() as usize;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::support::testing::seeded())]

        #[test]
        fn agrees_with_serde(strings in prop::collection::vec("[\"\\\\\n\u{1}aö😀]{0,150}|\"{600}", 0..8)) {
            let json = serde_json::to_string_pretty(&strings).unwrap().replace("  ", "\r\t");
            let mut out = b"\"".to_vec();
            push_escaped_json(&mut out, json.as_bytes());
            prop_assert_eq!(String::from_utf8(out).unwrap() + "\"", crate::support::json::quote(&json));
        }
    }
}
