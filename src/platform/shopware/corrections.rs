//! Where Shopware's OpenAPI document departs from what the shop does.
