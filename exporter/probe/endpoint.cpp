#include "exporter/probe/endpoint.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>

#include "model/pkey.h"

namespace hca::probe {
namespace {

Result<Gid> choose_gid(Kernel& kernel, Endpoint& endpoint) {
  const std::string& path = endpoint.place.path;
  if (endpoint.choices.gid_index || endpoint.place.protocol != "roce") {
    const uint8_t index = endpoint.choices.gid_index.value_or(0);
    if (const auto gid = gid_at(kernel, path, index)) return *gid;
    return failure(fmt::format("it has no GID at index {}", index), ENOENT);
  }
  endpoint.roce = roce_gids(kernel, path);
  for (const auto& gid :
       {endpoint.roce.routable, endpoint.roce.link_local, endpoint.roce.version_1}) {
    if (gid) return *gid;
  }
  return failure("its interface has no IP address", ENOENT);
}

// Two limited members of a partition cannot talk, and neither can one to itself.
Result<uint16_t> choose_pkey(const Endpoint& endpoint) {
  const std::optional<uint16_t> wanted = endpoint.choices.pkey;
  if (!wanted && endpoint.state.link_layer != IBV_LINK_LAYER_INFINIBAND) return 0;
  for (uint16_t index = 0; index < endpoint.state.pkey_tbl_len; ++index) {
    __be16 stored = 0;
    if (endpoint.verbs.query_pkey(endpoint.context.get(), endpoint.place.port, index, &stored) !=
        0) {
      return verbs_failure("reading its partition keys");
    }
    const uint16_t key = ntohs(stored);
    if (is_full_member(key) && partition_of(key) != 0 &&
        partition_of(key) == partition_of(wanted.value_or(key)))
      return index;
  }
  return failure(
      "it is no full member of " + (wanted ? "partition " + pkey_text(*wanted) : "any partition"),
      ENOENT);
}

}  // namespace

Result<std::shared_ptr<Endpoint>> Endpoint::open(const Verbs& verbs, Kernel& kernel, Place place,
                                                 const Choices& choices) {
  auto opened = std::make_shared<Endpoint>(Endpoint{verbs, std::move(place), choices});
  ibv_context* context = verbs.open(opened->place.device);
  if (context == nullptr) return verbs_failure("opening its node in /dev/infiniband");
  opened->context = {context, verbs.close};
  // The exported function fills the fields that every release has, which come first.
  auto* state = reinterpret_cast<_compat_ibv_port_attr*>(&opened->state);
  if (const int code = verbs.ask_port(context, opened->place.port, state)) {
    return verbs_failure("asking for its state", code);
  }
  ibv_pd* domain = verbs.alloc_pd(context);
  if (domain == nullptr) return verbs_failure("making a protection domain");
  opened->domain = Owned<ibv_pd>(domain, verbs.dealloc_pd);
  const auto gid = choose_gid(kernel, *opened);
  if (!gid) return failure(gid.error());
  opened->gid = opened->looped = *gid;
  const auto pkey_index = choose_pkey(*opened);
  if (!pkey_index) return failure(pkey_index.error());
  opened->pkey_index = *pkey_index;
  return opened;
}

Result<Region> Endpoint::region(size_t size, int access) const {
  void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return verbs_failure("allocating memory");
  std::shared_ptr<char> pages(static_cast<char*>(mapped), [size](char* at) { ::munmap(at, size); });
  std::memset(mapped, 0, size);
  ibv_mr* registration = verbs.register_memory(domain.get(), mapped, size, access);
  if (registration == nullptr) return verbs_failure("registering memory");
  return Region{std::move(pages), {registration, verbs.dereg_mr}};
}

Result<Owned<ibv_cq>> Endpoint::completion_queue(int entries) const {
  ibv_cq* queue = verbs.create_cq(context.get(), entries, nullptr, nullptr, 0);
  if (queue == nullptr) return verbs_failure("making a completion queue");
  return Owned<ibv_cq>(queue, verbs.destroy_cq);
}

Result<Owned<ibv_qp>> Endpoint::queue_pair(ibv_qp_type type, ibv_cq* completions, uint32_t sends,
                                           uint32_t receives) const {
  ibv_qp_init_attr wanted{};
  wanted.send_cq = wanted.recv_cq = completions;
  wanted.cap = {sends, receives, 1, 1, 0};
  wanted.qp_type = type;
  wanted.sq_sig_all = 1;
  ibv_qp* pair = verbs.create_qp(domain.get(), &wanted);
  if (pair == nullptr) return verbs_failure("making a queue pair");
  return Owned<ibv_qp>(pair, verbs.destroy_qp);
}

Result<void> Endpoint::move(ibv_qp* pair, ibv_qp_attr attributes, int mask) const {
  attributes.port_num = place.port;
  attributes.pkey_index = pkey_index;
  if (attributes.qp_state == IBV_QPS_INIT) mask |= IBV_QP_PORT | IBV_QP_PKEY_INDEX;
  const int code = verbs.modify_qp(pair, &attributes, mask | IBV_QP_STATE);
  if (code != 0) return verbs_failure("starting a queue pair", code);
  return {};
}

}  // namespace hca::probe
