// Holds a known set of verbs objects until it is killed, and prints "ready" once it has them:
// one context, PD, CQ and SRQ, two MRs of BYTES / 2 each, and QPS queue pairs.
//
//   hold-verbs DEVICE QPS BYTES [NAME [thread|exited-thread]]
//
// NAME becomes the process's name. The last word makes a second thread create the objects.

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

void create_objects(std::string_view device, int qps, std::span<char> memory) {
  ibv_context* context = open_device(device);
  ibv_pd* pd = must(ibv_alloc_pd(context), "PD");
  ibv_cq* cq = must(ibv_create_cq(context, 4, nullptr, nullptr, 0), "CQ");
  ibv_srq_init_attr srq{};
  srq.attr.max_wr = srq.attr.max_sge = 1;
  must(ibv_create_srq(pd, &srq), "SRQ");
  const size_t half = memory.size() / 2;
  for (const std::span<char> part : {memory.first(half), memory.subspan(half)}) {
    must(ibv_reg_mr(pd, part.data(), part.size(), IBV_ACCESS_LOCAL_WRITE), "MR");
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
    std::fputs("usage: hold-verbs DEVICE QPS BYTES [NAME [thread|exited-thread]]\n", stderr);
    return 2;
  }
  if (args.size() > 3) prctl(PR_SET_NAME, args[3].c_str());
  std::vector<char> memory(std::stoul(args[2]));
  const auto create = [&] { create_objects(args[0], std::stoi(args[1]), memory); };
  if (args.size() > 4) {
    std::thread([&] {
      prctl(PR_SET_NAME, "worker");
      create();
      if (args[4] == "thread") announce_and_wait();
    }).join();
  } else {
    create();
  }
  announce_and_wait();
}
