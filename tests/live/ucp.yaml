# UCP is served for one endpoint only. Here it is one on which a platform can order.

listen: ${LISTEN}
secret: only-for-the-live-suite-never-for-a-real-shop

upstreams:
  shop:
    platform: shopware
    url: ${SHOP}
    accessKey: ${ACCESS_KEY}
    timeout: 50s

endpoints:
  /direct/mcp:
    upstream: shop
    rateLimit: false
    shopper:
      placeOrders: ${PLACE_ORDERS:-true}
      ucp: true
