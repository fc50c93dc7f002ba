rule_files: [alerts.yml]

scrape_configs:
  # The rules and the Grafana dashboard rely on this name.
  - job_name: shopmcp
    scrape_interval: 15s
    # A file with the value of `adminToken`. Leave this out if there is none.
    authorization: { credentials_file: shopmcp-admin-token }
    static_configs:
      # The `admin` address of each replica. Compose has a second one, 127.0.0.1:9192.
      - targets: ["127.0.0.1:9191"]
