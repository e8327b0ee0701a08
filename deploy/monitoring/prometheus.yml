# For a Prometheus on Compose's network, kifu_default. DNS gives it every replica of each service.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: kifu
    dns_sd_configs:
      - names: [gateway, projection, workers, sequencer, archiver, bossa, household, kakomist]
        type: A
        port: 8080
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
