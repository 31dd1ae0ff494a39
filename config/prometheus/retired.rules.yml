# Ports and adapters that the alerts should forget. See "Retiring" in docs/alerts.md.
groups:
  - name: hca-exporter-retired
    rules:
      # One port:
      # - {record: "rdma:retired", expr: "1", labels: {instance: gpu001.example.org, device: mlx5_1, port: "1"}}
      # An adapter with all its ports:
      # - {record: "rdma:retired", expr: "1", labels: {instance: gpu002.example.org, device: mlx5_3}}
      # A PCIe link that is narrow by design:
      # - {record: "rdma:retired", expr: "1", labels: {instance: gpu003.example.org, device: mlx5_0, port: pcie}}
