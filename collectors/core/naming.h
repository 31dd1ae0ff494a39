#pragma once

#include <string>
#include <string_view>

namespace hca {

// A driver's counter name as part of a metric name: `RxICrcErr,32` gives `rx_i_crc_err`.
// Empty if the name has no ASCII letter or digit.
std::string metric_name_part(std::string_view driver_name);

}  // namespace hca
