#include "collectors/drivers/hfi1/counter_formats.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/text.h"
#include "collectors/kernel/lines.h"

namespace hca::hfi1 {
namespace {

struct Indexed {
  std::string_view label;
  std::string_view bases;
};

// Digits at the end of any other name are part of it: DcEsc0, SeqDrop0.
constexpr auto kIndexed = std::to_array<Indexed>({
    {"vl",
     "DcRxFlitVl DcRxPktVl DcRcvFcnVl DcRcvBcnVl DcRcvBblVl DcMarkFcnVl TxFlitVL TxPktVL TxWaitVL "
     "XmitDscdVl"},
    {"engine", "SDEDscFdCn SDMAInt SDMAErrCt SDMAIdInt SDMAPrIntCn SDMAPrInt"},
    {"context", "RcvHdrOvr"},
    {"lane", "DcCrcLn"},
});

constexpr std::string_view kFromLinkController =
    "DcTotCrc DcCrcLn DcMultLn DcTxReplay DcRxReplay DcLinkSeqCrc DcEsc0 DcEsc1 DcEsc0Plus2 "
    "DcReinitPeer DcSbe DcMiscFlg DcGoodLTP DcAccLTP DcPrfRxFlit DcPrfTxFlit DcPrfClk DcFltCrdts "
    "DcPauseComp DcStsTxSbe DcStsTxMbe";

}  // namespace

Result<std::vector<std::string>> parse_counter_names(std::string_view text) {
  // A terminator after the last line is not one more name.
  while (text.ends_with('\0')) text.remove_suffix(1);
  std::vector<std::string> names;
  while (!text.empty()) {
    if (names.size() * sizeof(uint64_t) >= kCounterFileLimit) {
      return failure("more names than a values file can hold", EFBIG);
    }
    names.emplace_back(trim(take_until(text, '\n')));
  }
  return names;
}

Result<std::vector<uint64_t>> parse_counter_values(std::string_view bytes, size_t count) {
  if (bytes.size() != count * sizeof(uint64_t)) {
    return failure(
        fmt::format("expected 8 bytes for each of {} names, found {} bytes", count, bytes.size()));
  }
  std::vector<uint64_t> values(count);
  if (count > 0) std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

Result<CounterName> parse_counter_name(std::string_view name) {
  if (!is_plain_name(name)) return not_a("a counter's name", name);
  if (name.ends_with(",32")) name.remove_suffix(3);
  CounterName parsed{std::string(name)};
  const std::string_view base = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto index = parse_decimal(name.substr(base.size()));
  for (const Indexed& row : kIndexed) {
    if (index && has_word(row.bases, base)) parsed = {std::string(base), row.label, *index};
  }
  parsed.fails_as_zero = has_word(kFromLinkController, parsed.base);
  return parsed;
}

}  // namespace hca::hfi1
