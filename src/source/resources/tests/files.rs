//! Finding, merging, and files with faults.

use super::{Loaded, Search, folder, load};

const PLAIN: &str = "resource: { operations: [{ type: Get }] }";

#[test]
fn a_checkout_gives_only_what_the_storefront_loads() {
    let checkout = folder(&[
        ("composer.json", "{}"),
        ("src/Pyz/Glue/A/resources/api/storefront/own.resource.yaml", PLAIN),
        ("vendor/x/a/resources/api/storefront/core.resource.yml", PLAIN),
        ("vendor/x/a/resources/api/backend/backend.resource.yml", PLAIN),
        ("vendor/x/a/tests/resources/api/storefront/fixture.resource.yml", PLAIN),
        ("vendor/x/a/docs/sample.resource.yml", PLAIN),
        ("vendor/x/b/resources/api/storefront/excluded.resource.yml", PLAIN),
        ("node_modules/resources/api/storefront/node.resource.yml", PLAIN),
        (".git/resources/api/storefront/git.resource.yml", PLAIN),
    ]);
    let search = Search { exclude: vec!["vendor/x/b/".into()], ..Search::default() };
    assert_eq!(Loaded::from(checkout.path(), search).names(), ["core-get", "own-get"]);
    let plain = load(&[("deep/a.resource.yml", PLAIN), ("resources/api/backend/b.resource.yml", PLAIN)]);
    assert_eq!(plain.names(), ["a-get"]);
}

#[cfg(unix)]
#[test]
fn linked_packages_are_read_once_and_loops_end() {
    let root = folder(&[
        ("shop/packages/a/resources/api/storefront/a.resource.yml", PLAIN),
        ("shop/vendor/x/README", ""),
        ("outside/resources/api/storefront/b.resource.yml", PLAIN),
        ("unrelated/c.resource.yml", PLAIN),
    ]);
    for (link, target) in [("a", "shop/packages/a"), ("b", "outside"), ("up", ""), ("gone", "gone")] {
        let link = root.path().join("shop/vendor/x").join(link);
        std::os::unix::fs::symlink(root.path().join(target), link).unwrap();
    }
    let shop = root.path().join("shop");
    let search = Search { folders: vec![shop.clone(), shop.join("packages")], ..Search::default() };
    assert_eq!(crate::source::resources::find(&search).len(), 2);
    let search = Search { exclude: vec!["vendor/x/a/resources".into()], ..Search::default() };
    assert_eq!(Loaded::from(&shop, search).names(), ["b-get"]);
}

#[test]
fn layers_merge_from_core_to_project_to_code_bucket() {
    let checkout = folder(&[
        (
            "vendor/a/x.resource.yml",
            "resource: { shortName: things, description: core, operations: [{ type: Get, mcp: true }, { type: GetCollection }],
               properties: { key: { identifier: true, description: core } } }",
        ),
        ("src/SprykerFeature/x.resource.yml", "resource: { description: feature, properties: { key: { description: feature } } }"),
        ("src/Pyz/x.resource.yml", "resource: { name: X, description: project, operations: { Get: { mcp: false }, Post: ~ } }"),
        ("src/EU/x.resource.yml", "resource: { codeBucket: EU, description: EU, properties: { key: { replace: true } } }"),
    ]);
    let base = Loaded::from(checkout.path(), Search::default());
    base.assert_problems(&[]);
    assert_eq!(base.names(), ["things-get", "things-get-collection", "things-post"]);
    let get = base.get("things-get");
    assert_eq!((&*get.description, &*get.path, get.exposed), ("project", "/things/{key}", false));
    assert_eq!(get.parameters[0].schema["description"], "feature");

    let eu = Loaded::from(checkout.path(), Search { code_bucket: Some("EU".into()), ..Search::default() });
    let get = eu.get("things-get");
    assert_eq!((&*get.description, &*get.path), ("EU", "/things/{id}"));
}

#[test]
fn a_redeclared_operation_is_told_what_it_loses() {
    load(&[
        ("vendor/x.resource.yml", "resource: { operations: [{ type: Get, uriTemplate: /y, security: user }] }"),
        ("Pyz/x.resource.yml", "resource:\n  operations:\n    - type: Get\n      mcp: true"),
    ])
    .assert_problems(&[
        "Pyz/x.resource.yml:3: warning: `Get` replaces the operation at vendor/x.resource.yml:1 and loses its `security`",
        "Pyz/x.resource.yml:3: warning: `Get` replaces the operation at vendor/x.resource.yml:1 and loses its `uriTemplate`",
    ]);
}

#[test]
fn every_error_has_its_line_also_in_a_windows_file() {
    let text = "resource:
  operations:
    - type: Get
      mcp:
        name: twice
        titel: x
        annotations:
          readonlyHint: true
        structuredContent: 3
    - type: Post
      mcp: true
    - { type: Delete, mcp: false }
    - { type: GetCollection, mcp: { name: twice } }
    - { type: Get, name: spaced, mcp: { name: a b } }
    - { type: Get, name: worded, mcp: please }
";
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        load(&[("x.resource.yml", &text)]).assert_problems(&[
            "x.resource.yml:6: error: unknown `mcp` key `titel`\n  Did you mean `title`?",
            "x.resource.yml:8: error: unknown annotation `readonlyHint`",
            "x.resource.yml:9: error: `structuredContent` cannot be 3",
            "x.resource.yml:11: error: `mcp` is only allowed on Get and GetCollection",
            "x.resource.yml:14: error: `name` cannot be",
            "x.resource.yml:15: error: `mcp` cannot be",
            "x.resource.yml:13: error: duplicate tool name `twice`: it is declared at x.resource.yml:3 and at x.resource.yml:13",
        ]);
    }
}

#[test]
fn a_broken_package_costs_only_its_resource_unless_a_tool_needs_it() {
    let broken = ("vendor/a/x.resource.yml", "resource: [");
    let spared = load(&[broken, ("vendor/b/x.resource.yml", PLAIN), ("y.resource.yml", PLAIN)]);
    spared.assert_problems(&["vendor/a/x.resource.yml:1: warning: invalid YAML"]);
    assert_eq!(spared.names(), ["y-get"]);

    let tool = ("Pyz/x.resource.yml", "resource: { operations: [{ type: Get, mcp: true }] }");
    load(&[broken, tool]).assert_problems(&["vendor/a/x.resource.yml:1: error: invalid YAML"]);
    load(&[("x.resource.yml", ""), ("y.resource.yml", "resource:\n  operations: Get")]).assert_problems(&[
        "x.resource.yml:1: error: the file has no `resource` map",
        "y.resource.yml:2: error: `operations` has the wrong form",
    ]);
}

#[test]
fn operations_that_share_a_default_name_go_by_their_references() {
    let orders = "resource: { shortName: orders, operations: [{ type: Get }] }";
    let both = load(&[("customer-orders.resource.yml", orders), ("orders.resource.yml", orders)]);
    assert_eq!(both.names(), ["customer-orders/Get", "orders/Get"]);
    let tool = orders.replace("Get", "Get, mcp: {}");
    let with_tool = load(&[("customer-orders.resource.yml", &tool), ("orders.resource.yml", orders)]);
    assert_eq!(with_tool.names(), ["orders-get", "orders/Get"]);
}

#[test]
fn a_misspelt_operation_type_is_pointed_out() {
    load(&[("x.resource.yml", "resource: { operations: [{ type: GetColection }] }")]).assert_problems(&[
        "x.resource.yml:1: warning: an operation of the unknown type `GetColection` is left out\n  Did you mean `GetCollection`?",
    ]);
}

#[test]
fn what_would_be_lost_unseen_is_pointed_out() {
    let core = "resource:
  operations:
    - { type: Get, openapiContext: { parameters: [{ name: q, in: query }, { name: unheard }] } }
    - { type: GetCollection, mcp: true }
    - { type: GetCollection, uriTemplate: /y }";
    let project = "resource:
  operations:
    - { type: Get, openapiContext: { mcp: true } }
    - { type: Get, name: find, openapiContext: { parameters: [{ name: a, in: Query }, { name: b, in: qeury }] } }";
    let loaded = load(&[("vendor/x.resource.yml", core), ("Pyz/x.resource.yml", project)]);
    loaded.assert_problems(&[
        "vendor/x.resource.yml:5: warning: `GetCollection` stands twice in this file, so the tool at vendor/x.resource.yml:4",
        "Pyz/x.resource.yml:3: warning: `mcp` under `openapiContext`",
        "Pyz/x.resource.yml:3: warning: `Get` replaces the operation at vendor/x.resource.yml:3 and loses its `openapiContext.parameters`",
        "Pyz/x.resource.yml:4: warning: the parameter `b` has no usable `in`",
    ]);
    assert!(loaded.get("x-find").parameters.iter().any(|parameter| parameter.name == "a"));
}

#[test]
fn a_comment_about_mcp_is_no_tool() {
    let commented = format!("{PLAIN} # mcp: true");
    load(&[("vendor/x.resource.yml", "# mcp: true\nresource: ["), ("Pyz/x.resource.yml", &commented)])
        .assert_problems(&["vendor/x.resource.yml:2: warning: invalid YAML"]);
}
