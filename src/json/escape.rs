//! JSON text as the content of a JSON string, which every result needs for its text block.
//!
//! A general escaper branches at each quote, and JSON is full of quotes. In valid JSON no byte needs more than
//! two, so this one writes two bytes for each and advances by one or two, without a branch.

/// Per byte: what to write, and how much of it counts.
static ESCAPES: [([u8; 2], u8); 256] = {
    let mut table = [([0; 2], 1); 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'"' => (*b"\\\"", 2),
            b'\\' => (*b"\\\\", 2),
            b'\n' => (*b"\\n", 2),
            b'\r' => (*b"\\r", 2),
            b'\t' => (*b"\\t", 2),
            plain => ([plain, 0], 1),
        };
        byte += 1;
    }
    table
};

/// Small enough that a position in its output fits a `u8`, which spares the bounds checks.
const BLOCK: usize = 120;

/// `json` must be valid JSON.
pub fn push_escaped_json(out: &mut Vec<u8>, json: &[u8]) {
    let mut escaped = [0; 257];
    for block in json.chunks(BLOCK) {
        let mut length = 0_u8;
        for &byte in block {
            let (pair, width) = ESCAPES[usize::from(byte)];
            escaped[usize::from(length)..][..2].copy_from_slice(&pair);
            length = length.wrapping_add(width);
        }
        out.extend_from_slice(&escaped[..usize::from(length)]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn agrees_with_serde(strings in prop::collection::vec("[\"\\\\\n\u{1}aö😀]{0,150}", 0..8)) {
            let json = serde_json::to_string_pretty(&strings).unwrap().replace("  ", "\r\t");
            let mut out = b"\"".to_vec();
            push_escaped_json(&mut out, json.as_bytes());
            prop_assert_eq!(String::from_utf8(out).unwrap() + "\"", crate::json::quote(&json));
        }
    }
}
