# Both replicas run a copy of this file. A test sets the variables that it cares about.

listen: ${LISTEN}
redis: ${REDIS}

upstreams:
  shop:
    platform: shopware
    url: ${SHOP}
    accessKey: SWSCSTACK
    # Long, so that a busy machine times nothing out.
    timeout: ${TIMEOUT:-45s}
    writeTimeout: ${WRITE_TIMEOUT:-90s}
    maxConcurrency: ${MAX_CONCURRENCY:-32}
    maxQueue: ${MAX_QUEUE:-256}

endpoints:
  /mcp:
    upstream: shop
    discovery: progressive
    rateLimit: { caller: ["${CALLER_RATE:-1000000/1h}"], ip: ["${ADDRESS_RATE:-1000000/1h}"] }
    tools:
      product: { request: GET /product, description: Edition 0., parameters: [{ name: id }] }
      cart: { request: GET /checkout/cart, toolset: cart }
      add: { request: POST /checkout/cart/line-item, toolset: cart, parameters: [{ name: id }] }
      order: { request: POST /checkout/order, toolset: cart }

      echo-path: { request: "GET /echo/{segment}" }
      echo-query:
        request: GET /echo
        parameters: &values
          - { name: text }
          - { name: number, schema: { type: number } }
          - { name: flag, schema: { type: boolean } }
          - { name: ids, schema: { type: array } }
          - { name: "page[limit]", schema: { type: integer } }
          - { name: filter, schema: { type: object } }
      echo-form: { request: POST /echo, contentType: application/x-www-form-urlencoded, parameters: *values }
      echo-json: { request: POST /echo, parameters: *values }
