#include "collectors/rdma/hw_counter_names.h"

#include <array>
#include <cerrno>

#include "collectors/core/naming.h"

namespace hca {
namespace {

struct Exception {
  std::string_view prefix;
  Type type;
};

// The kernel gives no type. Whatever is not listed here counts upward.
constexpr auto kNotCounters = std::to_array<Exception>({
    {"active_", Type::kGauge},
    {"watermark_", Type::kGauge},
    {"current_", Type::kGauge},
    {"db_fifo_register", Type::kGauge},
    {"num_qps_congested", Type::kUntyped},
    {"num_qps_recovered", Type::kUntyped},
});

Type type_of(std::string_view name) {
  for (const Exception& exception : kNotCounters) {
    if (name.starts_with(exception.prefix)) return exception.type;
  }
  return Type::kCounter;
}

}  // namespace

Result<const Family*> hw_counter_family(Catalog& catalog, Level level,
                                        std::string_view driver_name) {
  const std::string part = metric_name_part(driver_name);
  if (part.empty()) return failure("the name has no letter or digit");
  const Type type = type_of(part);
  const std::string scope = level == Level::kPort ? "port" : "device";
  auto family = catalog.intern("rdma_" + scope + "_hw_" + part + std::string(sample_suffix(type)),
                               type, "The driver's " + scope + " statistic " + part + ".");
  if (!family) return failure(family.error().message, EEXIST);
  return family;
}

}  // namespace hca
