mod files;
mod operations;

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::{Search, read};
use crate::operation::Operation;
use crate::support::problem::Problems;

struct Loaded {
    operations: Vec<Operation>,
    /// Each as it is printed, without the folder.
    problems: Vec<String>,
}

impl Loaded {
    fn from(folder: &Path, search: Search) -> Self {
        let mut problems = Problems::default();
        let resources = read(&Search { folders: vec![folder.into()], ..search }, &mut problems);
        let prefix = format!("{}/", folder.display());
        let problems = problems.iter().map(|problem| problem.to_string().replace(&prefix, ""));
        Self { operations: resources.operations, problems: problems.collect() }
    }

    fn get(&self, name: &str) -> &Operation {
        let found = self.operations.iter().find(|operation| operation.name == name);
        found.unwrap_or_else(|| panic!("no {name} in {:?}; {:?}", self.names(), self.problems))
    }

    fn names(&self) -> Vec<&str> {
        self.operations.iter().map(|operation| operation.name.as_str()).collect()
    }

    #[track_caller]
    fn assert_problems(&self, starts: &[&str]) {
        let agree = self.problems.iter().zip(starts).all(|(problem, start)| problem.starts_with(start));
        assert!(agree && self.problems.len() == starts.len(), "{:#?}", self.problems);
    }
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn load(files: &[(&str, &str)]) -> Loaded {
    Loaded::from(folder(files).path(), Search::default())
}

#[test]
fn the_example_schemas_load_without_a_problem() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas/spryker");
    let loaded = Loaded::from(&examples, Search::default());
    loaded.assert_problems(&[]);
    let tools = loaded.operations.iter().filter(|operation| operation.exposed);
    assert_eq!(
        tools.map(|tool| format!("{} {}", tool.name, tool.path)).collect::<Vec<_>>(),
        [
            "abstract-products-get /abstract-products/{sku}",
            "catalog-search /catalog-search",
            "category-trees /category-trees",
            "product-availability /concrete-products/{sku}/concrete-product-availabilities",
            "guest-carts-get-collection /guest-carts",
            "orders-get-collection /orders",
            "orders-get /orders/{orderReference}",
            "stores-get /stores/{name}",
            "stores-get-collection /stores",
        ]
    );
    assert!(!loaded.get("abstract-product-prices-get-collection").exposed);
    assert!(loaded.get("carts-patch").needs_etag && !loaded.get("carts-post").needs_etag);
    let body = loaded.get("guest-cart-items-post").body.as_ref().unwrap();
    assert_eq!(body.schema["required"], serde_json::json!(["sku", "quantity"]));
}
