# An example for a fleet. docs/fleets.md explains sharding and remote write.
global:
  scrape_interval: 30s
  evaluation_interval: 1m

rule_files:
  - hca-exporter.rules.yml
  # - node-infiniband.rules.yml

# ../alertmanager/alertmanager.yml turns one cause into one page.
# alerting:
#   alertmanagers: [{static_configs: [{targets: [localhost:9093]}]}]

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
