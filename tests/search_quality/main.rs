//! How often tool search has a right tool among its first three hits, for model-labelled sentences.
//!
//! Each sentence is put to every catalog that has a tool for its need. `-- --nocapture` shows figures and misses.

use shopmcp::search::{Entry, Index, Vocabulary};

const CATALOGS: [(&str, &str); 3] = [
    ("shopware", include_str!("shopware.txt")),
    ("spryker", include_str!("spryker.txt")),
    ("shopper", include_str!("shopper.txt")),
];

fn rows<const COLUMNS: usize>(table: &str) -> Vec<[&str; COLUMNS]> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split('|').map(str::trim).collect::<Vec<_>>().try_into().expect(line)).collect()
}

/// The share of sentences with a right tool in the top three.
fn measure(label: &str, catalog: &str, sentences: &str) -> f64 {
    let tools = rows::<7>(catalog);
    let entries = tools.iter().map(|&[name, access, toolset, path, parameters, description, _]| Entry {
        name,
        title: "",
        description,
        toolset,
        path,
        parameters: parameters.split_whitespace().collect(),
        read_only: access == "reads",
    });
    let index = Index::new(entries, Vocabulary::new(&[]));

    let (mut asked, mut first, mut top_three) = (0, 0, 0);
    for [need, sentence] in rows(sentences) {
        let serves = |position: usize| tools[position][6].split(' ').any(|served| served == need);
        if !(0..tools.len()).any(serves) {
            continue;
        }
        let hits = index.search(sentence, 3, |_| true);
        let rank = hits.iter().position(|hit| serves(hit.position));
        asked += 1;
        first += u32::from(rank == Some(0));
        top_three += u32::from(rank.is_some());
        if rank.is_none() {
            let names: Vec<_> = hits.iter().map(|hit| tools[hit.position][0]).collect();
            println!("  missed {need}: {sentence} {names:?}");
        }
    }
    println!("{label}: of {asked} sentences, {first} first and {top_three} in the top three");
    f64::from(top_three) / f64::from(asked)
}

fn assert_share(set: &str, sentences: &str, floor: f64) {
    let shares = CATALOGS.map(|(name, catalog)| measure(&format!("{set}, {name}"), catalog, sentences));
    assert!(shares.iter().all(|&share| share > floor), "{shares:?}");
}

#[test]
fn tuning_sentences_find_their_tool() {
    assert_share("tuning", include_str!("tuning.txt"), 0.9);
}

#[test]
fn held_out_sentences_find_their_tool() {
    assert_share("held out", include_str!("held-out.txt"), 0.81);
}

/// The fairest figure: the held-out sentences were known when the vocabulary was written, and these were not.
#[test]
fn unseen_sentences_find_their_tool() {
    assert_share("unseen", include_str!("unseen.txt"), 0.81);
}
