use super::*;

#[tokio::test]
async fn a_large_family_is_cut_by_the_limit_but_whole_as_an_association() {
    let shop = start().await;
    shop.configure(|settings| settings.large_families = true);
    let list = async |mut criteria: Value| {
        criteria["includes"] = json!({"product": ["children"]});
        call(&shop, "t", "POST product", criteria).await.body
    };
    let variants = equals("parentId", product_id("408"));
    assert_eq!(list(json!({"filter": variants})).await["total"], 100);
    assert_eq!(list(json!({"filter": variants, "page": 2, "limit": 100})).await["total"], 50);

    let children = async |own: Value| {
        let found =
            list(json!({"ids": [product_id("401"), product_id("402")], "associations": {"children": own}})).await;
        [0, 1].map(|index| found["elements"][index]["children"].as_array().unwrap().len())
    };
    assert_eq!(children(json!({})).await, [150, 150]);
    assert_eq!(children(json!({"limit": 100})).await, [1, 0]);
    assert_eq!(call(&shop, "t", "POST search", json!({"search": "shell"})).await.body["total"], 8);
}

#[tokio::test]
async fn a_dynamic_category_is_searched_by_term_or_by_its_stream() {
    let shop = start().await;
    shop.configure(|settings| settings.dynamic_category = true);
    let id = id_of(&shop, "category", "productAssignmentType", "product_stream").await;
    let line = format!("POST product-listing/{}", id.as_str().unwrap());
    let names = async |line: &str, body| each(&call(&shop, "t", line, body).await.body["elements"], "/translated/name");
    let all = call(&shop, "t", &line, Value::Null).await.body;
    assert_eq!(names(&line, json!({"search": "tent"})).await, each(&all["elements"], "/translated/name"));
    assert_eq!(names(&line, json!({"term": "tent"})).await, json!(["Alpine Tent", "Tent Pegs"]));

    let search = |filter| json!({"search": "tent", "order": "name-asc", "filter": filter});
    assert_eq!(names("POST search", search(equals("categoriesRo.id", id))).await, json!([]));
    let by_stream = search(equals("streamIds", all["streamId"].clone()));
    assert_eq!(names("POST search", by_stream).await, json!(["Alpine Tent", "Tent Pegs"]));
}
