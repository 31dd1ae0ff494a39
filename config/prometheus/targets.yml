# Alerts compare a host only with those of the same cluster and pool. Both labels are optional.
- targets: [gpu001.example.org:9791, gpu002.example.org:9791, gpu003.example.org:9791]
  labels: {cluster: east, pool: gpu}
- targets: [storage01.example.org:9791]
  labels: {cluster: east, pool: storage}
