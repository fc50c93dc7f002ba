listen: ${LISTEN}

upstreams:
  shop:
    platform: shopware
    url: ${SHOP}
    accessKey: ${ACCESS_KEY}
    timeout: 50s

endpoints:
  /mcp:
    upstream: shop
    rateLimit: false
    openapi:
      document: upstream
      expose: [readCart, addLineItem, createOrder]
