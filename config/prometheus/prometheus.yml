# An example for a fleet. docs/fleets.md explains sharding and remote write.
global:
  scrape_interval: 30s
  evaluation_interval: 1m

rule_files:
  - hca-exporter.rules.yml
  - retired.rules.yml
  # - node-infiniband.rules.yml

scrape_configs:
  - job_name: hca-exporter
    # Prometheus rereads these when they change. Any other kind of discovery works as well.
    file_sd_configs:
      - files: [targets.yml]
    relabel_configs:
      # Name each host without the port.
      - source_labels: [__address__]
        regex: '(.+):\d+'
        target_label: instance
