# The label `side` says who should look: the gateway's operator or the shop's.
groups:
  - name: shopmcp-shop
    rules:
      - alert: ShopDown
        expr: max by (upstream) (shopmcp_upstream_breaker_open) == 1
        for: 1m
        labels: { severity: critical, side: shop }
        annotations:
          summary: The shop {{ $labels.upstream }} is down, and the gateway refuses calls to it.

      - alert: ShopFailing
        expr: |
          sum by (endpoint) (rate(shopmcp_requests_total{fault="shop"}[5m]))
            / sum by (endpoint) (rate(shopmcp_shop_calls_total[5m])) > 0.05
        for: 10m
        labels: { severity: critical, side: shop }
        annotations:
          summary: The shop behind {{ $labels.endpoint }} fails {{ $value | humanizePercentage }} of the calls that need it.

      - alert: OrderOutcomeUnknown
        expr: sum by (endpoint) (increase(shopmcp_unknown_orders_total[1h])) > 0
        labels: { severity: critical, side: shop }
        annotations:
          summary: >-
            The shop behind {{ $labels.endpoint }} has not confirmed an order.
            The gateway's log has its reference: look whether it was placed, and tell the buyer.

      - alert: ShopSlow
        expr: histogram_quantile(0.95, sum by (endpoint, le) (rate(shopmcp_upstream_duration_seconds_bucket[5m]))) > 2.5
        for: 10m
        labels: { severity: warning, side: shop }
        annotations:
          summary: The shop behind {{ $labels.endpoint }} has a p95 of {{ $value | humanizeDuration }}.

      - alert: ShopSaturated
        expr: histogram_quantile(0.95, sum by (endpoint, le) (rate(shopmcp_queue_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning, side: shop }
        annotations:
          summary: Calls to {{ $labels.endpoint }} wait in line. Raise maxConcurrency if the shop has workers to spare.

  - name: shopmcp-gateway
    rules:
      - alert: GatewayDown
        expr: up{job="shopmcp"} == 0
        for: 2m
        labels: { severity: critical, side: gateway }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: GatewayNotReady
        expr: shopmcp_ready == 0
        for: 5m
        labels: { severity: critical, side: gateway }
        annotations:
          summary: "{{ $labels.instance }} still waits for a shop's OpenAPI document. Its log says why."

      - alert: GatewayRedisDown
        expr: shopmcp_redis_up == 0
        for: 1m
        labels: { severity: critical, side: gateway }
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis, so sessions, carts and sign-ins fail."

      - alert: GatewayFailing
        expr: |
          sum by (instance) (
            rate(shopmcp_requests_total{fault="gateway"}[5m]) or rate(shopmcp_refusals_total{fault="gateway"}[5m])
          ) / sum by (instance) (rate(shopmcp_requests_total[5m]) or rate(shopmcp_refusals_total[5m])) > 0.05
        for: 10m
        labels: { severity: critical, side: gateway }
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of calls. Look at Redis and `limits`."

      # The second condition, about ten in five minutes, keeps a stray request to an idle gateway from firing it.
      - alert: GatewayRefusesCallers
        expr: |
          sum by (instance) (
            rate(shopmcp_requests_total{fault="caller"}[5m]) or rate(shopmcp_refusals_total{fault="caller"}[5m])
          ) / sum by (instance) (rate(shopmcp_requests_total[5m]) or rate(shopmcp_refusals_total[5m])) > 0.9
            and sum by (instance) (rate(shopmcp_requests_total[5m]) or rate(shopmcp_refusals_total[5m])) > 0.03
        for: 10m
        labels: { severity: warning, side: gateway }
        annotations:
          summary: >-
            {{ $labels.instance }} refuses {{ $value | humanizePercentage }} of calls.
            Look at their `outcome`, at `publicUrl` and at `accessKey`.

      - alert: GatewaySlow
        expr: histogram_quantile(0.95, sum by (instance, le) (rate(shopmcp_gateway_duration_seconds_bucket[5m]))) > 0.025
        for: 10m
        labels: { severity: warning, side: gateway }
        annotations:
          summary: "{{ $labels.instance }} adds {{ $value | humanizeDuration }} at p95. Look at its CPU and at Redis."

      - alert: GatewayNearlyFull
        expr: shopmcp_connections / shopmcp_max_connections > 0.8 or shopmcp_streams / shopmcp_max_streams > 0.8
        for: 5m
        labels: { severity: warning, side: gateway }
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its connections or streams."

      - alert: GatewayReloadRefused
        expr: shopmcp_last_reload_successful == 0
        for: 5m
        labels: { severity: warning, side: gateway }
        annotations:
          summary: "{{ $labels.instance }} has refused the new files. Its log and `shopmcp check --online` say why."

      - alert: GatewayDropsTelemetry
        expr: rate(shopmcp_dropped_log_lines_total[5m]) + rate(shopmcp_dropped_spans_total[5m]) > 0
        for: 10m
        labels: { severity: warning, side: gateway }
        annotations:
          summary: The log reader or the trace collector of {{ $labels.instance }} does not keep up.
