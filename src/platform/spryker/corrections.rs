//! Where Spryker's OpenAPI document departs from what the shop does.
