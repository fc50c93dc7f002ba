# The properties come from the core file, and with them the help text of `sku`.
resource:
  operations:
    - type: Get
      uriTemplate: /abstract-products/{sku}
      mcp:
        title: Product details
        description: >-
          One product with its description and attributes. The SKUs of its variants, which carts
          take, are in attributeMap.product_concrete_ids.
      openapiContext:
        parameters:
          # What Glue includes is nested in the result under the relationship's name.
          - name: include
            in: query
            description: >-
              Related data to add, separated by commas: concrete-products, abstract-product-prices,
              abstract-product-availabilities, abstract-product-image-sets.
            schema: { type: string }
            example: concrete-products,abstract-product-prices
