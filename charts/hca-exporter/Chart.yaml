apiVersion: v2
name: hca-exporter
description: Prometheus exporter for InfiniBand, RoCE, Omni-Path and EFA adapters
type: application
version: 0.3.0
appVersion: 0.3.0
