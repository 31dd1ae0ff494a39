#pragma once

#include "model/families/family.h"

namespace hca::family {

inline constexpr Family kPcieMaxReadRequest{
    "rdma_pcie_max_read_request_bytes", Type::kGauge, "device",
    "The adapter's MaxReadReq. Reading it needs CAP_SYS_ADMIN, as do the next four."};
inline constexpr Family kPcieRelaxedOrdering{"rdma_pcie_relaxed_ordering_enabled", Type::kGauge,
                                             "device",
                                             "1 if the adapter may use relaxed ordering, else 0."};
inline constexpr Family kPcieAts{
    "rdma_pcie_ats_enabled", Type::kGauge, "device",
    "1 if the adapter's address translation service is on, and 0 if it has one that is off."};
inline constexpr Family kPcieGpuRedirects{"rdma_pcie_gpu_redirects", Type::kGauge, "device",
                                          "PCIe switch ports between the adapter and its GPUs "
                                          "whose ACS sends their traffic through the CPU."};
inline constexpr Family kPcieGpuRedirectInfo{
    "rdma_pcie_gpu_redirect_info", Type::kInfo, "device bridge needed_for",
    "One of those ports, and what calls for it: guest, ats, data_direct, passthrough or nothing."};
inline constexpr Family kDeviceIommuInfo{"rdma_device_iommu_info", Type::kInfo, "device type",
                                         "The type of the adapter's IOMMU group, such as identity "
                                         "or DMA-FQ. Absent if the IOMMU is off."};
inline constexpr Family kDeviceVerbsNode{
    "rdma_device_verbs_node_present", Type::kGauge, "device",
    "1 if the exporter sees the adapter's node in /dev/infiniband, else 0."};
inline constexpr Family kConnectionManager{
    "rdma_connection_manager_present", Type::kGauge, "",
    "1 if programs can use the RDMA connection manager, which rdma_ucm provides, else 0."};
inline constexpr Family kHostGpuDriverInfo{
    "__host_gpu_driver_info", Type::kInfo, "driver",
    "The loaded GPU driver: nvidia, amdgpu, xe, i915 or none."};
inline constexpr Family kGpuMemoryRoute{
    "rdma_gpu_memory_route_possible", Type::kGauge, "route",
    "With NVIDIA's driver loaded, 0 if that route to GPU memory is ruled out, else 1. The routes "
    "are peermem and dmabuf."};
inline constexpr Family kPortPkeyInfo{
    "rdma_port_pkey_info", Type::kInfo, "device port pkey",
    "The port's first valid partition key, or with expect.pkey all of them."};
inline constexpr Family kPortPkeys{"rdma_port_pkeys", Type::kGauge, "device port",
                                   "Valid partition keys of an active port. They are counted only "
                                   "with expect.pkey, or if there is none."};
inline constexpr Family kEthernetPfcInfo{
    "rdma_ethernet_pfc_info", Type::kInfo, "device port interface priorities",
    "The priorities that have priority flow control, such as 3,4, or none."};
inline constexpr Family kEthernetTrustInfo{"rdma_ethernet_trust_info", Type::kInfo,
                                           "device port interface trust",
                                           "What chooses a packet's priority: dscp or pcp."};
inline constexpr Family kEthernetEcnInfo{
    "rdma_ethernet_ecn_info", Type::kInfo, "device port interface notifies reacts",
    "The priorities on which the adapter answers congestion marks, and slows down for such "
    "answers. Only vendors' drivers show them."};
inline constexpr Family kPortIpv4Setting{
    "rdma_port_ipv4_setting", Type::kGauge, "device port setting",
    "The arp_ignore, arp_filter and rp_filter that are in force on a RoCE port's interface."};
inline constexpr Family kPortArpConflictInfo{
    "rdma_port_arp_conflict_info", Type::kInfo, "device port interface answers_for",
    "An interface of the port answers ARP for another RoCE port's interface in its subnet."};

}  // namespace hca::family
