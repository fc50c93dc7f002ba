# Two replicas that share their state in Valkey, published on loopback for the shop's nginx.
# Put the five variables below in .env beside this file, then: docker compose up --build --detach
name: shopmcp

x-gateway: &gateway
  build: { context: ../.., dockerfile: deploy/Dockerfile }
  environment:
    SHOPMCP_PUBLIC_URL: ${SHOPMCP_PUBLIC_URL:?such as https://shop.example.com}
    SHOPMCP_SECRET: ${SHOPMCP_SECRET:?use openssl rand -hex 32}
    SHOPMCP_ADMIN_TOKEN: ${SHOPMCP_ADMIN_TOKEN:?use openssl rand -hex 32}
    SHOP_URL: ${SHOP_URL:?where the gateway reaches the shop}
    SW_ACCESS_KEY: ${SW_ACCESS_KEY:?the sales channel's access key}
  # The folder, since a mounted file would not follow an editor that replaces it.
  volumes: ["./config:/etc/shopmcp:ro"]
  depends_on:
    valkey: { condition: service_healthy }
  # Longer than `writeTimeout`, so that an order under way is not cut off.
  stop_grace_period: 75s
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Unlike the default driver, this one rotates its files.
  logging: { driver: local }

services:
  gateway-1:
    <<: *gateway
    ports: ["127.0.0.1:8091:8080", "127.0.0.1:9191:9090"]

  gateway-2:
    <<: *gateway
    ports: ["127.0.0.1:8092:8080", "127.0.0.1:9192:9090"]

  valkey:
    image: valkey/valkey:8-alpine
    # Locks, checkouts and sign-ins must not be evicted. The gateway caps their number itself.
    command: [valkey-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["valkey:/data"]
    healthcheck: { test: [CMD, valkey-cli, ping], interval: 5s }
    restart: unless-stopped

networks:
  default:
    ipam:
      config: [{ subnet: 172.30.80.0/24 }]

volumes:
  valkey: {}
