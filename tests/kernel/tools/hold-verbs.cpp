// Holds a known set of verbs objects until it is killed, and prints "ready" once it has them:
// one context, PD, CQ and SRQ, two MRs of BYTES / 2 each, and QPS queue pairs.
//
//   hold-verbs DEVICE QPS BYTES [NAME [THREAD]]
//
// NAME becomes the process's name. With THREAD a second thread creates the objects: `stays` alive,
// `exits`, or `helps`, which exits too but leaves the context to the first thread.

#include <infiniband/verbs.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

template <typename T>
T* must(T* object, const char* what) {
  if (object != nullptr) return object;
  std::perror(what);
  std::_Exit(1);
}

ibv_context* open_device(std::string_view name) {
  ibv_device** device = must(ibv_get_device_list(nullptr), "device list");
  while (*device != nullptr && name != ibv_get_device_name(*device)) ++device;
  return must(ibv_open_device(must(*device, "no such device")), "context");
}

void create_objects(ibv_context* context, int qps, std::span<char> memory) {
  ibv_pd* pd = must(ibv_alloc_pd(context), "PD");
  ibv_cq* cq = must(ibv_create_cq(context, 4, nullptr, nullptr, 0), "CQ");
  ibv_srq_init_attr srq{};
  srq.attr.max_wr = srq.attr.max_sge = 1;
  must(ibv_create_srq(pd, &srq), "SRQ");
  const size_t half = memory.size() / 2;
  for (const std::span<char> part : {memory.first(half), memory.subspan(half)}) {
    must(ibv_reg_mr(pd, part.data(), part.size(), unsigned{IBV_ACCESS_LOCAL_WRITE}), "MR");
  }
  for (int i = 0; i < qps; ++i) {
    ibv_qp_init_attr qp{};
    qp.send_cq = qp.recv_cq = cq;
    qp.cap.max_send_wr = qp.cap.max_recv_wr = qp.cap.max_send_sge = qp.cap.max_recv_sge = 1;
    qp.qp_type = IBV_QPT_RC;
    must(ibv_create_qp(pd, &qp), "QP");
  }
}

void announce_and_wait() {
  std::puts("ready");
  std::fflush(stdout);
  pause();
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  if (args.size() < 3) {
    std::fputs("usage: hold-verbs DEVICE QPS BYTES [NAME [THREAD]]\n", stderr);
    return 2;
  }
  if (args.size() > 3) prctl(PR_SET_NAME, args[3].c_str());
  std::vector<char> memory(std::stoul(args[2]));
  const std::string thread = args.size() > 4 ? args[4] : "";
  ibv_context* context = thread == "helps" ? open_device(args[0]) : nullptr;
  const auto create = [&] {
    create_objects(context != nullptr ? context : open_device(args[0]), std::stoi(args[1]), memory);
  };
  if (!thread.empty()) {
    std::thread([&] {
      prctl(PR_SET_NAME, "worker");
      create();
      if (thread == "stays") announce_and_wait();
    }).join();
  } else {
    create();
  }
  announce_and_wait();
}
