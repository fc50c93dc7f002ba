# Both replicas read this file, and reload when it changes.

listen: 0.0.0.0:8080
publicUrl: ${SHOPMCP_PUBLIC_URL}
admin: 0.0.0.0:9090
adminToken: ${SHOPMCP_ADMIN_TOKEN}
secret: ${SHOPMCP_SECRET}
redis: redis://valkey:6379
# The network in compose.yaml. The host's nginx arrives from its first address.
trustedProxies: [172.30.80.0/24]
log: { format: json }

upstreams:
  shop:
    platform: shopware
    url: ${SHOP_URL}
    accessKey: ${SW_ACCESS_KEY}
    # For each replica, so the shop sees up to twice as many.
    maxConcurrency: 16

endpoints:
  /mcp:
    upstream: shop
    discovery: progressive
    openapi: { document: upstream }
