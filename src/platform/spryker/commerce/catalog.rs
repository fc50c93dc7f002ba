//! Search, products and categories. Search finds abstract products, while carts take only concrete ones.

use async_trait::async_trait;
use futures_util::future::try_join_all;
use serde_json::Value;

use super::{Glue, Sender, attributes_of, segment};
use crate::client::ShopError;
use crate::platform::commerce::{
    Catalog, Category, PhpJson, Product, Query, REFERENCE, Result, Sort, Variant, Window, money, web_url,
};

/// The largest page size that shops usually allow.
const WINDOW: u32 = 36;
const PARTS: &str = "concrete-products,concrete-product-prices,concrete-product-availabilities";
const CONCRETE_FIELDS: &str = "fields%5Bconcrete-products%5D=sku,attributes,isDiscontinued";

pub(super) struct GlueCatalog<'a>(pub &'a Glue);

#[async_trait]
impl Catalog for GlueCatalog<'_> {
    async fn categories(&self) -> Result<Vec<Category>> {
        fn level(nodes: &Value) -> Vec<Category> {
            let category = |it: &Value| Category {
                id: it["nodeId"].text(),
                name: it["name"].text(),
                children: level(&it["children"]),
            };
            nodes.each().map(category).collect()
        }
        let trees = self.0.get("/category-trees", Sender::Anyone, REFERENCE).await?.ok()?;
        Ok(level(&trees["data"][0]["attributes"]["categoryNodesStorage"]))
    }

    /// One request takes one category.
    async fn search(&self, query: &Query, window: u32) -> Result<Window> {
        if query.categories.len() < 2 {
            return self.catalog_search(query, query.categories.first(), window).await;
        }
        let mut all = Window::default();
        for found in
            try_join_all(query.categories.iter().map(|id| self.catalog_search(query, Some(id), window))).await?
        {
            all.has_more |= found.has_more;
            for product in found.products {
                if all.products.iter().all(|known| known.id != product.id) {
                    all.products.push(product);
                }
            }
        }
        Ok(all)
    }

    /// For a shop whose search cannot include the variants.
    async fn complete(&self, products: &mut [Product]) -> Result<()> {
        let fetches = products.iter_mut().filter(|product| product.is_partial).map(|product| async {
            if let Some(whole) = self.by_abstract_sku(&product.id).await? {
                *product = whole;
            }
            Ok(())
        });
        try_join_all(fetches).await.map(drop)
    }

    async fn products(&self, skus: &[String]) -> Result<Vec<Product>> {
        let mut products: Vec<_> =
            try_join_all(skus.iter().map(|sku| self.by_any_sku(sku))).await?.into_iter().flatten().collect();
        products.sort_by(|one, other| one.id.cmp(&other.id));
        products.dedup_by(|one, other| one.id == other.id);
        Ok(products)
    }
}

impl GlueCatalog<'_> {
    async fn catalog_search(&self, query: &Query, category: Option<&String>, window: u32) -> Result<Window> {
        // The bounds are whole major units, although all prices are in minor ones.
        let bound =
            |minor: Option<i64>, round: fn(f64) -> f64| Some(round(money::major(minor?, &self.0.currency)).to_string());
        let parameters = [
            ("q", Some(query.text.clone())),
            ("category", category.cloned()),
            ("price[min]", bound(query.min_price, f64::floor)),
            ("price[max]", bound(query.max_price, f64::ceil)),
            ("sort", sort_name(query.sort).map(str::to_owned)),
            // These count only together.
            ("page[offset]", Some((window * WINDOW).to_string())),
            ("page[limit]", Some(WINDOW.to_string())),
        ];
        let given = parameters.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let parameters = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        let fields = "fields%5Bcatalog-search%5D=abstractProducts,pagination";
        let target =
            format!("/catalog-search?{parameters}&include=abstract-products,{PARTS}&{fields}&{CONCRETE_FIELDS}");
        let found = self.read_catalog(&target).await?.ok_or(ShopError::Unreadable)?;

        let result = &found["data"][0]["attributes"];
        let total = result["pagination"]["numFound"].count().ok_or(ShopError::Unreadable)?;
        // Past its last page, Glue may repeat that page.
        let hits = result["abstractProducts"].each().filter(|_| window * WINDOW < total);
        let products = hits.map(|hit| {
            let sku = hit["abstractSku"].text();
            let product = self.product(&found, &sku, attributes_of(&found, "abstract-products", &sku));
            let (title, image) = (hit["abstractName"].text(), image_of(&hit["images"]));
            Product { is_partial: product.variants.is_empty(), title, image, ..product }
        });
        Ok(Window { products: products.collect(), total: Some(total.into()), has_more: total > (window + 1) * WINDOW })
    }

    async fn by_any_sku(&self, sku: &str) -> Result<Option<Product>> {
        let Some(path) = segment(sku) else { return Ok(None) };
        if let Some(product) = self.by_abstract_sku(sku).await? {
            return Ok(Some(product));
        }
        let Some(concrete) = self.read_catalog(&format!("/concrete-products/{path}?include=")).await? else {
            return Ok(None);
        };
        self.by_abstract_sku(&concrete["data"]["attributes"]["productAbstractSku"].text()).await
    }

    async fn by_abstract_sku(&self, sku: &str) -> Result<Option<Product>> {
        let Some(path) = segment(sku) else { return Ok(None) };
        let target = format!("/abstract-products/{path}?include={PARTS},abstract-product-image-sets&{CONCRETE_FIELDS}");
        Ok(self.read_catalog(&target).await?.map(|found| {
            let images = &attributes_of(&found, "abstract-product-image-sets", sku)["imageSets"][0]["images"];
            Product { image: image_of(images), ..self.product(&found, sku, &found["data"]["attributes"]) }
        }))
    }

    async fn read_catalog(&self, target: &str) -> Result<Option<Value>> {
        let target = format!("{target}&currency={}", self.0.currency);
        match self.0.get(&target, Sender::Shopper, self.0.shopper.catalog_cache).await? {
            reply if reply.status() == 404 && reply.is_refusal() => Ok(None),
            reply => reply.ok().map(Some),
        }
    }

    fn product(&self, document: &Value, sku: &str, attributes: &Value) -> Product {
        let skus: Vec<_> = attributes["attributeMap"]["product_concrete_ids"].each().map(PhpJson::text).collect();
        let is_net = |sku: &String| {
            price_of_type(attributes_of(document, "concrete-product-prices", sku), "DEFAULT").is_some_and(is_net)
        };
        Product {
            id: sku.to_owned(),
            title: attributes["name"].text(),
            description: attributes["description"].text(),
            url: self.0.storefront_link(&attributes["url"].text()),
            variants: skus.iter().filter_map(|sku| variant(document, attributes, sku)).collect(),
            is_net: skus.iter().any(is_net),
            ..Product::default()
        }
    }
}

/// One without a price cannot be bought.
fn variant(document: &Value, parent: &Value, sku: &str) -> Option<Variant> {
    let [concrete, prices, availability] =
        ["concrete-products", "concrete-product-prices", "concrete-product-availabilities"]
            .map(|kind| attributes_of(document, kind, sku));
    let usual = price_of_type(prices, "DEFAULT")?;
    let amount = if is_net(usual) { "netAmount" } else { "grossAmount" };
    let tiers =
        usual["volumePrices"].each().filter_map(|tier| Some((tier["quantity"].count()?, tier[amount].whole()?)));
    let option = |key: &Value| {
        let (key, value) = (key.text(), concrete["attributes"][key.text()].filled()?);
        Some((parent["attributeNames"][&key].filled().unwrap_or(key), value))
    };
    let (stock, is_endless) = (availability["quantity"].count(), availability["isNeverOutOfStock"] == true);
    Some(Variant {
        id: sku.to_owned(),
        sku: sku.to_owned(),
        options: parent["superAttributesDefinition"].each().filter_map(option).collect(),
        price: prices["price"].whole()?,
        list_price: price_of_type(prices, "ORIGINAL").and_then(|price| price[amount].whole()),
        tiers: tiers.collect(),
        is_available: (availability["availability"] != false || is_endless) && concrete["isDiscontinued"] != true,
        stock,
        min_quantity: None,
        max_quantity: stock.filter(|_| !is_endless),
    })
}

fn price_of_type<'a>(prices: &'a Value, name: &str) -> Option<&'a Value> {
    prices["prices"].each().find(|price| price["priceTypeName"] == name)
}

fn is_net(price: &Value) -> bool {
    price["grossAmount"].is_null()
}

fn image_of(images: &Value) -> Option<String> {
    web_url(&images[0]["externalUrlLarge"].text())
}

fn sort_name(sort: Sort) -> Option<&'static str> {
    match sort {
        Sort::Relevance => None,
        Sort::PriceAsc => Some("price_asc"),
        Sort::PriceDesc => Some("price_desc"),
        Sort::NameAsc => Some("name_asc"),
        Sort::NameDesc => Some("name_desc"),
        Sort::Popularity => Some("popularity"),
    }
}
