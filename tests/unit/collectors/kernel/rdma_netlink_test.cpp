#include "collectors/kernel/rdma_netlink.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/unit/support/kernel.h"
#include "tests/unit/support/netlink.h"

namespace hca::testing {
namespace {

const ObjectType& type_named(std::string_view name) {
  return *std::ranges::find(kObjectTypes, name, &ObjectType::name);
}

class RecordedNetlink : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { fake_.on_netlink = kernel_.transport(); }

  std::string& reply_to(uint16_t command) { return kernel_.replies.at(rdma_request(command)); }
  // A dump's messages without its end.
  std::string body_of(const char* name) {
    const std::string whole = recorded(GetParam(), name);
    return whole.substr(0, whole.size() - end_of_dump().size());
  }

  FakeNetlink kernel_ = recorded_kernel(GetParam());
  FakeKernel fake_;
  RdmaNetlink netlink_{fake_, "rxe0"};
};

INSTANTIATE_TEST_SUITE_P(Kernels, RecordedNetlink, ::testing::Values("6.1", "6.12"));

// The kernel itself holds a PD, a CQ and a QP for management traffic.
TEST_P(RecordedNetlink, CountsAreThoseHeldAndAgreeWithTheLists) {
  const ObjectCounts expected{{"ctx", 1}, {"pd", 2},  {"cq", 2},   {"qp", 4},
                              {"mr", 2},  {"srq", 1}, {"cm_id", 0}};
  EXPECT_EQ(netlink_.counts(), expected);
  for (const ObjectType& type : kObjectTypes) {
    EXPECT_EQ(netlink_.list(type).value().size(), expected.find(type.name)->second) << type.name;
  }
  EXPECT_EQ(kernel_.requests[rdma_request(RDMA_NLDEV_CMD_GET)], 1);
}

TEST_P(RecordedNetlink, ObjectsHaveTheirOwnerAndSize) {
  const auto regions = netlink_.list(type_named("mr")).value();
  const uint32_t thread = regions.at(0).thread;
  EXPECT_GT(thread, 1U);
  EXPECT_EQ(std::ranges::count(regions, 524288U, &VerbsObject::bytes), 2);
  const auto qps = netlink_.list(type_named("qp")).value();
  EXPECT_EQ(std::ranges::count(qps, true, &VerbsObject::in_kernel), 1);
  EXPECT_EQ(std::ranges::count(qps, thread, &VerbsObject::thread), 3);
}

TEST_P(RecordedNetlink, AsksForDriverSpecificQps) {
  ASSERT_TRUE(netlink_.counts());
  EXPECT_TRUE(kernel_.last_request.ends_with(attribute(97, "\1")));
}

TEST_P(RecordedNetlink, RepeatedObjectsCountOnce) {
  reply_to(RDMA_NLDEV_CMD_RES_QP_GET) = body_of("qp") + body_of("qp") + end_of_dump();
  EXPECT_EQ(netlink_.list(type_named("qp")).value().size(), 4U);
}

TEST_P(RecordedNetlink, EachPortHasItsOwnManagementQp) {
  const auto qp_one = [](uint32_t port) {
    return attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY | NLA_F_NESTED,
                     attribute(RDMA_NLDEV_ATTR_PORT_INDEX, bytes_of(port)) +
                         attribute(RDMA_NLDEV_ATTR_RES_LQPN, bytes_of(1U)));
  };
  reply_to(RDMA_NLDEV_CMD_RES_QP_GET) =
      message(attribute(RDMA_NLDEV_ATTR_RES_QP, qp_one(1) + qp_one(2))) + end_of_dump();
  EXPECT_EQ(netlink_.list(type_named("qp")).value().size(), 2U);
}

TEST_P(RecordedNetlink, ADumpThatEndsInAnErrorIsNotTakenForWhole) {
  reply_to(RDMA_NLDEV_CMD_RES_QP_GET) = body_of("qp") + end_of_dump(ETIMEDOUT);
  EXPECT_EQ(netlink_.list(type_named("qp")).error().code, ETIMEDOUT);
}

TEST_P(RecordedNetlink, ADumpThatNeverEndsIsAbandoned) {
  reply_to(RDMA_NLDEV_CMD_RES_QP_GET) = message(attribute(RDMA_NLDEV_ATTR_RES_QP, ""));
  EXPECT_EQ(netlink_.list(type_named("qp")).error().code, EFBIG);
}

TEST_P(RecordedNetlink, AReplyCutAnywhereIsRefused) {
  const std::string whole = recorded(GetParam(), "summary");
  for (size_t size = 1; size < whole.size(); ++size) {
    reply_to(RDMA_NLDEV_CMD_RES_GET) = whole.substr(0, size);
    EXPECT_FALSE(netlink_.counts()) << size;
  }
}

TEST_P(RecordedNetlink, AnUnknownCommandIsToldFromADeviceThatHasGone) {
  reply_to(RDMA_NLDEV_CMD_RES_GET) = recorded(GetParam(), "refusal");
  EXPECT_EQ(netlink_.explain("counts", netlink_.counts().error()).reason, Reason::kNotApplicable);
  reply_to(RDMA_NLDEV_CMD_GET) = end_of_dump();
  EXPECT_EQ(netlink_.explain("counts", netlink_.counts().error()).reason, Reason::kNotFound);
}

}  // namespace
}  // namespace hca::testing
