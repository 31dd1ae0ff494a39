"""A simulated host with RDMA adapters; docs/simulator.md is its manual. Every value is invented."""

from simulator.adapter import Adapter
from simulator.fuse_host import FuseHost
from simulator.host import Host
from simulator.models import MODELS
from simulator.plain_host import PlainHost
from simulator.port import Port

__all__ = ["MODELS", "Adapter", "FuseHost", "Host", "PlainHost", "Port"]
