"""Large variant families and dynamic categories."""

import pytest

from .support import products
from .support.data import DYNAMIC_CATEGORY, LANTERN, TENT
from .support.products import FAMILIES, FAMILY_OPTIONS


@pytest.fixture(scope="module")
def large_families(shop):
    """Eight products of 150 variants. Only the first run on a shop has to make them."""
    products.create_large_families(shop.admin)


@pytest.mark.parametrize("sort", ["relevance", "price_asc"])
def test_no_hit_of_a_large_family_looks_like_a_plain_product(large_families, stage, sort):
    hits = stage.guest().search("parka", sort=sort)["products"]
    counts = {hit["id"]: hit.get("metadata", {}).get("variant_count") for hit in hits}
    assert counts == {family.id: 150 for family in FAMILIES}


def test_a_lookup_finds_the_last_variant_of_each_large_family(large_families, stage):
    last = [labels[-1] for labels in FAMILY_OPTIONS.values()]
    ids = [products.variant_id(family, *last) for family in FAMILIES]
    found = stage.guest().call("lookup_catalog", catalog={"ids": ids})["products"]
    assert sorted(variant["id"] for product in found for variant in product["variants"]) == sorted(ids)


def test_a_large_family_has_all_its_options(large_families, stage):
    product = stage.guest().call("get_product", catalog={"id": FAMILIES[0].id})["product"]
    options = {option["name"]: {value["label"] for value in option["values"]} for option in product["options"]}
    assert options == {name: {*labels} for name, labels in FAMILY_OPTIONS.items()}


@pytest.mark.parametrize(("query", "expected"), [("", {TENT, LANTERN}), ("lantern", {LANTERN}), ("mug", set())])
def test_a_search_inside_a_dynamic_category(stage, query, expected):
    hits = stage.guest().search(query, filters={"categories": [DYNAMIC_CATEGORY]})["products"]
    assert {hit["id"] for hit in hits} == {product.id for product in expected}
