#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "collectors/kernel/live/live_kernel.h"

namespace hca {
namespace {

// The two calls of fwctl, which headers before Linux 6.15 lack.
struct FwctlInfo {
  uint32_t size = sizeof(FwctlInfo);
  uint32_t flags = 0;
  uint32_t device_type = 0;
  uint32_t data_size = 0;
  uint64_t data = 0;
};

struct FwctlCall {
  uint32_t size = sizeof(FwctlCall);
  uint32_t scope = 1;  // read-only debugging: the least that allows a read. More taints the kernel
  uint32_t input_size;
  uint32_t output_size;
  uint64_t input;
  uint64_t output;
};

constexpr unsigned long kFwctlInfo = _IO(0x9a, 0);
constexpr unsigned long kFwctlCall = _IO(0x9a, 1);
constexpr uint32_t kMlx5DeviceType = 1;

// ACCESS_REG, and in byte 7 the 1 that makes it a read. The register's id follows at byte 10.
constexpr std::array<uint8_t, 16> kReadRegister{0x08, 0x05, 0, 0, 0, 0, 0, 1};

Result<Fd> open_fwctl(LiveKernel& kernel, uint32_t number) {
  const std::string path = fmt::format("/dev/fwctl/fwctl{}", number);
  // A real device of that number is not the adapter in a copied tree.
  struct stat found {};
  if (::stat(path.c_str(), &found) == 0 && S_ISCHR(found.st_mode)) {
    if (auto own = kernel.expect_own_sysfs(); !own) return failure(own.error());
  }
  Fd device(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  FwctlInfo info;
  if (!device || ::ioctl(device.get(), kFwctlInfo, &info) != 0) return system_failure(errno);
  // Other drivers share the class, and would take our bytes for a command of their own.
  if (info.device_type != kMlx5DeviceType) return failure("it is not an mlx5 device", ENODEV);
  return device;
}

}  // namespace

Result<std::string> request::PortRegister::live(LiveKernel& kernel) const {
  if (!kept) {
    auto device = open_fwctl(kernel, fwctl);
    if (!device) return failure(device.error());
    kept = std::move(*device);
  }
  const PortPageRow& row = row_of(page);
  std::vector<uint8_t> input(kReadRegister.size() + row.size);
  std::ranges::copy(row.start, std::ranges::copy(kReadRegister, input.begin()).out);
  input[10] = row.register_id >> 8U;
  input[11] = row.register_id & 0xffU;
  std::string output(input.size(), '\0');
  FwctlCall call{.input_size = static_cast<uint32_t>(input.size()),
                 .output_size = static_cast<uint32_t>(output.size()),
                 .input = reinterpret_cast<uintptr_t>(input.data()),
                 .output = reinterpret_cast<uintptr_t>(output.data())};
  if (::ioctl(kept.get(), kFwctlCall, &call) != 0) {
    const int code = errno;
    if (code == ENODEV) kept = Fd();
    return system_failure(code);
  }
  // The call succeeds also when firmware refuses.
  constexpr uint8_t kInternalError = 1;
  constexpr uint8_t kBusy = 6;
  if (const auto status = static_cast<uint8_t>(output[0]); status != 0) {
    const int code = status == kInternalError ? EIO : (status == kBusy ? EBUSY : EOPNOTSUPP);
    return failure(fmt::format("firmware refuses it, with status {}", status), code);
  }
  if (call.output_size < output.size()) return failure("firmware's reply was cut short");
  return output.substr(kReadRegister.size());
}

}  // namespace hca
