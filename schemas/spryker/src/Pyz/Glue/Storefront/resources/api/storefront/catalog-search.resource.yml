# A path with /Pyz/ in it is the project layer, merged over the core file of the same name.
resource:
  operations:
    # This replaces the core's GetCollection whole, so it repeats the `uriTemplate`.
    - type: GetCollection
      uriTemplate: /catalog-search
      mcp:
        name: catalog-search
        title: Search products
        description: >-
          Finds products by words. Each hit has the SKU of an abstract product, its name and its
          price in cents.
      openapiContext:
        # Each query parameter becomes an argument; `page[limit]` is called `pageLimit`.
        parameters:
          - name: q
            in: query
            description: Words to look for. Leave it out to list everything.
            schema: { type: string }
          - name: page[limit]
            in: query
            description: Products on a page. Give it together with pageOffset.
            schema: { type: integer, minimum: 1 }
            example: 12
          - name: page[offset]
            in: query
            description: Products to skip. Give it together with pageLimit.
            schema: { type: integer, minimum: 0 }
          - name: sort
            in: query
            description: The order of the hits; by relevance if left out.
            schema:
              type: string
              enum: [rating, name_asc, name_desc, price_asc, price_desc, popularity]
