#include "collectors/discovery/debugfs_targets.h"

#include <gtest/gtest.h>

#include <cerrno>
#include <map>

#include "collectors/drivers/hfi1/hfi1.h"
#include "collectors/drivers/hns/hns.h"
#include "collectors/drivers/mlx5/mlx5.h"
#include "tests/unit/support/kernel.h"

namespace hca {
namespace {

// Device label to directory, or to the reason of its obstacle.
using Mapping = std::map<std::string, std::string>;

class DebugfsTargets : public ::testing::Test {
 protected:
  void driver(std::string name, std::string_view root,
              const std::vector<std::string>& directories) {
    driver_ = std::move(name);
    host_.debugfs = DebugfsState::kMounted;
    host_.debug_roots.push_back({std::string(root), "", 0, {}});
    for (const std::string& directory : directories) {
      host_.debug_roots.back().directories.push_back({directory});
    }
  }

  Device& adapter(const std::string& name, const std::string& bus_name = "") {
    auto device = std::make_shared<Device>();
    device->name = name;
    device->included = true;
    device->driver = driver_;
    device->bus_name = device->pci_address = bus_name;
    host_.devices.push_back(device);
    return *device;
  }

  Mapping map_with(decltype(Collector::targets) targets) {
    Mapping mapping;
    for (const Target& target : targets({host_, settings_, kernel_})) {
      const std::string where = target.obstacle ? std::string(info(target.obstacle->reason).label)
                                                : target.path.substr(1);
      EXPECT_TRUE(mapping.emplace(target.device, where).second) << target.device << " came twice";
    }
    return mapping;
  }

  testing::FakeKernel kernel_;
  Host host_;
  Settings settings_;
  std::string driver_;
};

TEST_F(DebugfsTargets, TheOneRenamedHfi1AdapterGetsTheDirectoryThatIsLeft) {
  driver("hfi1", hfi1::kRoot, {"hfi1_0", "hfi1_1"});
  adapter("hfi1_1");
  adapter("opap59s0");
  EXPECT_EQ(map_with(hfi1::debug_targets), (Mapping{{"hfi1_1", "hfi1_1"}, {"opap59s0", "hfi1_0"}}));
}

TEST_F(DebugfsTargets, TwoRenamedHfi1AdaptersAreNotGuessedAt) {
  driver("hfi1", hfi1::kRoot, {"hfi1_0", "hfi1_1"});
  adapter("opap175s0");
  adapter("opap59s0");
  EXPECT_EQ(map_with(hfi1::debug_targets), (Mapping{{"hfi1_0", "hfi1_0"},
                                                    {"hfi1_1", "hfi1_1"},
                                                    {"opap175s0", "not_applicable"},
                                                    {"opap59s0", "not_applicable"}}));
  settings_.set("hfi1.device-map", "hfi1_1=opap59s0");
  EXPECT_EQ(map_with(hfi1::debug_targets),
            (Mapping{{"opap175s0", "hfi1_0"}, {"opap59s0", "hfi1_1"}}));
}

TEST_F(DebugfsTargets, TheDeviceMapWinsOverSwappedNames) {
  driver("hfi1", hfi1::kRoot, {"hfi1_0", "hfi1_1"});
  adapter("hfi1_0");
  adapter("hfi1_1");
  settings_.set("hfi1.device-map", "hfi1_0=hfi1_1");
  EXPECT_EQ(map_with(hfi1::debug_targets), (Mapping{{"hfi1_0", "hfi1_1"}, {"hfi1_1", "hfi1_0"}}));
}

TEST_F(DebugfsTargets, DirectoriesThatMayBeAnExcludedAdaptersAreWithheld) {
  driver("hfi1", hfi1::kRoot, {"hfi1_0", "hfi1_1"});
  adapter("opap175s0").included = false;
  adapter("opap59s0");
  EXPECT_EQ(map_with(hfi1::debug_targets), (Mapping{{"opap59s0", "not_applicable"}}));
  settings_.set("hfi1.device-map", "hfi1_1=opap59s0");
  EXPECT_EQ(map_with(hfi1::debug_targets), (Mapping{{"opap59s0", "hfi1_1"}}));
}

TEST_F(DebugfsTargets, Mlx5GoesByBusNameAndExportsEachDirectoryOnce) {
  driver("mlx5", mlx5::kRoot, {"0000:3b:00.0", "0000:3b:00.1", "mlx5_core.sf.2"});
  adapter("mlx5_10", "0000:3b:00.0");
  adapter("mlx5_2", "0000:3b:00.0");
  adapter("sub", "mlx5_core.sf.2").pci_address = "0000:3b:00.0";
  EXPECT_EQ(map_with(mlx5::debug_targets), (Mapping{{"mlx5_2", "0000:3b:00.0"},
                                                    {"0000:3b:00.1", "0000:3b:00.1"},
                                                    {"sub", "mlx5_core.sf.2"}}));
}

TEST_F(DebugfsTargets, AnExcludedBondTakesItsOtherMemberWithIt) {
  driver("mlx5", mlx5::kRoot, {"0000:3b:00.0", "0000:3b:00.1", "0000:5e:00.0"});
  adapter("mlx5_bond_0", "0000:3b:00.0").included = false;
  EXPECT_EQ(map_with(mlx5::debug_targets), (Mapping{{"0000:5e:00.0", "0000:5e:00.0"}}));
}

TEST_F(DebugfsTargets, HnsGoesByAddressThenNameThenElimination) {
  driver("hns", "hns_roce", {"0000:7d:00.0", "hns_1", "hns_2"});
  adapter("hns_1", "0000:7d:00.1");
  adapter("rocep125s0f0", "0000:7d:00.0");
  adapter("rocep125s0f2", "0000:7d:00.2");
  EXPECT_EQ(
      map_with(hns::targets),
      (Mapping{{"hns_1", "hns_1"}, {"rocep125s0f0", "0000:7d:00.0"}, {"rocep125s0f2", "hns_2"}}));
}

TEST_F(DebugfsTargets, AnotherFunctionsAddressIsNotTakenForARename) {
  driver("hns", "hns_roce", {"0000:7d:00.1"});
  adapter("hns_0", "0000:7d:00.0");
  EXPECT_EQ(map_with(hns::targets), (Mapping{{"0000:7d:00.1", "0000:7d:00.1"}}));
}

TEST_F(DebugfsTargets, ObstaclesGoToTheDriversIncludedAdapters) {
  driver_ = "mlx5";
  adapter("mlx5_0");
  adapter("mlx5_1").included = false;
  EXPECT_EQ(map_with(mlx5::debug_targets), (Mapping{{"mlx5_0", "not_mounted"}}));
  EXPECT_EQ(map_with(hfi1::debug_targets), Mapping{});
  host_.debugfs = DebugfsState::kNotPermitted;
  EXPECT_EQ(map_with(mlx5::debug_targets), (Mapping{{"mlx5_0", "not_permitted"}}));
  host_.debugfs = DebugfsState::kMounted;
  EXPECT_EQ(map_with(mlx5::debug_targets), Mapping{});
  host_.debug_roots.push_back({"mlx5", "", EACCES, {}});
  EXPECT_EQ(map_with(mlx5::debug_targets), (Mapping{{"mlx5_0", "not_permitted"}}));
}

TEST(Hfi1DeviceMap, MistakesAreRefused) {
  EXPECT_TRUE(hfi1::check_device_map(""));
  EXPECT_TRUE(hfi1::check_device_map("hfi1_0=opap59s0, hfi1_1=opap175s0"));
  for (const char* text :
       {"opap59s0=hfi1_0", "hfi1_0", "hfi1_x=a", "hfi1_0=a,hfi1_0=b", "hfi1_0=a,hfi1_1=a"}) {
    EXPECT_FALSE(hfi1::check_device_map(text)) << text;
  }
}

}  // namespace
}  // namespace hca
