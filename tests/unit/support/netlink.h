#pragma once

#include <gtest/gtest.h>
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

#include <map>
#include <string>

#include "base/files.h"
#include "collectors/kernel/netlink.h"

namespace hca::testing {

template <class Plain>
std::string bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string attribute(uint16_t type, std::string payload) {
  const nlattr header{static_cast<uint16_t>(sizeof(nlattr) + payload.size()), type};
  payload.resize(NLA_ALIGN(payload.size()));
  return bytes_of(header) + payload;
}

inline std::string message(const std::string& payload, uint16_t type = NLMSG_MIN_TYPE) {
  return bytes_of(
             nlmsghdr{static_cast<uint32_t>(sizeof(nlmsghdr) + payload.size()), type, 0, 0, 0}) +
         payload;
}

inline std::string end_of_dump(int error = 0) { return message(bytes_of(-error), NLMSG_DONE); }

// Answers each type of request with one datagram, which it repeats for as long as it is asked.
struct FakeNetlink {
  std::map<uint16_t, std::string> replies;
  std::map<uint16_t, int> requests{};
  std::string last_request{};

  // For FakeKernel::on_netlink.
  auto transport() {
    return [this](std::string_view request) -> Result<Datagrams> {
      nlmsghdr header{};
      std::memcpy(&header, request.data(), sizeof header);
      ++requests[header.nlmsg_type];
      last_request = request;
      return [&reply = replies.at(header.nlmsg_type)] { return Result<std::string_view>(reply); };
    };
  }
};

constexpr uint16_t rdma_request(uint16_t command) {
  return RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
}

// What a real kernel said while `hold-verbs rxe0 3 1048576` ran; see record_netlink.py.
inline std::string recorded(const std::string& kernel, const std::string& name) {
  const std::string path = "tests/fuzz/corpus/netlink/" + kernel + "-" + name + ".bin";
  const auto bytes = read_all(path, 65536);
  EXPECT_TRUE(bytes) << path << " is missing: run the tests from the project's root";
  return bytes.value_or("");
}

inline FakeNetlink recorded_kernel(const std::string& kernel) {
  const std::map<uint16_t, std::string> files{{1, "devices"}, {9, "summary"}, {10, "qp"},
                                              {11, "cm_id"},  {12, "cq"},     {13, "mr"},
                                              {14, "pd"},     {22, "ctx"},    {23, "srq"}};
  FakeNetlink fake;
  for (const auto& [command, name] : files) {
    fake.replies[rdma_request(command)] = recorded(kernel, name);
  }
  return fake;
}

}  // namespace hca::testing
