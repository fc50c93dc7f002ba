# For `promtool test rules`: half an hour of health, then half an hour of every trouble at once.
rule_files: [../../deploy/prometheus/alerts.yml]

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="shopmcp"}', values: 1+0x30 0+0x30 }
      - { series: shopmcp_ready, values: 1+0x30 0+0x30 }
      - { series: shopmcp_redis_up, values: 1+0x30 0+0x30 }
      - { series: shopmcp_last_reload_successful, values: 1+0x30 0+0x30 }
      - { series: shopmcp_upstream_breaker_open, values: 0+0x30 1+0x30 }
      - { series: shopmcp_unknown_orders_total, values: 0+0x30 1+0x30 }
      - { series: shopmcp_streams, values: 70+0x30 90+0x30 }
      - { series: shopmcp_max_streams, values: 100+0x61 }
      - { series: shopmcp_dropped_log_lines_total, values: 0+0x30 0+5x30 }
      - { series: shopmcp_dropped_spans_total, values: 0+0x61 }
      - { series: 'shopmcp_requests_total{fault="none"}', values: 0+50x61 }
      - { series: 'shopmcp_requests_total{fault="caller"}', values: 0+50x61 }
      - { series: 'shopmcp_requests_total{fault="shop"}', values: 0+1x30 40+10x30 }
      - { series: 'shopmcp_requests_total{fault="gateway"}', values: 0+1x30 40+10x30 }
      - { series: shopmcp_shop_calls_total, values: 0+50x61 }
      - { series: 'shopmcp_gateway_duration_seconds_bucket{le="0.001"}', values: 0+100x30 3000+0x30 }
      - { series: 'shopmcp_gateway_duration_seconds_bucket{le="0.1"}', values: 0+100x61 }
      - { series: 'shopmcp_gateway_duration_seconds_bucket{le="+Inf"}', values: 0+100x61 }
      - { series: 'shopmcp_upstream_duration_seconds_bucket{le="0.5"}', values: 0+100x30 3000+0x30 }
      - { series: 'shopmcp_upstream_duration_seconds_bucket{le="5.0"}', values: 0+100x61 }
      - { series: 'shopmcp_upstream_duration_seconds_bucket{le="+Inf"}', values: 0+100x61 }
      - { series: 'shopmcp_queue_duration_seconds_bucket{le="0.01"}', values: 0+100x30 3000+0x30 }
      - { series: 'shopmcp_queue_duration_seconds_bucket{le="2.5"}', values: 0+100x61 }
      - { series: 'shopmcp_queue_duration_seconds_bucket{le="+Inf"}', values: 0+100x61 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }
      - expr: count by (alertname, side) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="ShopDown", side="shop"}', value: 1 }
          - { labels: '{alertname="ShopFailing", side="shop"}', value: 1 }
          - { labels: '{alertname="OrderOutcomeUnknown", side="shop"}', value: 1 }
          - { labels: '{alertname="ShopSlow", side="shop"}', value: 1 }
          - { labels: '{alertname="ShopSaturated", side="shop"}', value: 1 }
          - { labels: '{alertname="GatewayDown", side="gateway"}', value: 1 }
          - { labels: '{alertname="GatewayNotReady", side="gateway"}', value: 1 }
          - { labels: '{alertname="GatewayRedisDown", side="gateway"}', value: 1 }
          - { labels: '{alertname="GatewayFailing", side="gateway"}', value: 1 }
          - { labels: '{alertname="GatewaySlow", side="gateway"}', value: 1 }
          - { labels: '{alertname="GatewayNearlyFull", side="gateway"}', value: 1 }
          - { labels: '{alertname="GatewayReloadRefused", side="gateway"}', value: 1 }
          - { labels: '{alertname="GatewayDropsTelemetry", side="gateway"}', value: 1 }

  # Many lists do not hide a shop that fails every call.
  - interval: 1m
    input_series:
      - { series: 'shopmcp_requests_total{fault="none"}', values: 0+70x20 }
      - { series: 'shopmcp_requests_total{fault="shop"}', values: 0+3x20 }
      - { series: shopmcp_shop_calls_total, values: 0+3x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="ShopFailing"}', value: 1 }]

  # Refusals count, also where no request has ever come through. A stray one does not.
  - interval: 1m
    input_series:
      - { series: 'shopmcp_requests_total{instance="full", endpoint="/mcp", fault="none"}', values: 0+50x20 }
      - { series: 'shopmcp_refusals_total{instance="full", fault="gateway"}', values: 0+10x20 }
      - { series: 'shopmcp_refusals_total{instance="misnamed", fault="caller"}', values: 0+20x20 }
      - { series: 'shopmcp_refusals_total{instance="idle", fault="caller"}', values: 0+1x20 }
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="GatewayFailing", instance="full"}', value: 1 }
          - { labels: '{alertname="GatewayRefusesCallers", instance="misnamed"}', value: 1 }
