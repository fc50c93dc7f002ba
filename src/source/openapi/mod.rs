//! OpenAPI and Swagger documents.
