#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/kernel/problem.h"
#include "model/family.h"
#include "model/labels.h"
#include "model/value.h"

namespace hca {

struct Sample {
  Value value;
  const Family* family;
  Labels labels;
};

// Errors by reason. Most readers never have one, and then this takes no memory.
using ErrorCounts = std::vector<uint64_t>;

// What one read of one target gave: samples, and the problems that it met.
class Batch {
 public:
  static constexpr size_t kMaxProblems = 256;

  void add(const Family& family, const Labels& labels, Value value) {
    samples_.push_back({value, &family, labels});
  }

  // Any integer or bool. A negative one is written as a real number.
  template <std::integral Number>
  void add(const Family& family, const Labels& labels, Number number) {
    if constexpr (std::is_signed_v<Number>) {
      if (number < 0) return add(family, labels, Value(static_cast<double>(number)));
    }
    add(family, labels, Value(static_cast<Integer>(number)));
  }

  // One file or line failed: counted in hca_exporter_read_errors_total. A read with nothing but
  // these has failed as a whole.
  void read_error(Problem problem);
  void read_error(std::string subject, const Error& error);

  // A problem that was counted when it happened and still stands, as during a back-off.
  void standing_error(Problem problem);

  // Worth explaining to the operator, but not an error.
  void note(Problem problem);

  // The source as a whole is out of reach. The problem's reason decides the outcome.
  void fail(Problem problem);

  // The driver or kernel has no such source, which needs no explaining.
  void set_absent() { outcome_ = Outcome::kAbsent; }

  // Keeps the first sample of each series and counts the others as read errors.
  void drop_duplicates();

  void shrink_to_fit() { samples_.shrink_to_fit(); }

  // Makes room for as much as `earlier` held.
  void reserve_like(const Batch& earlier) { samples_.reserve(earlier.samples_.size()); }

  [[nodiscard]] Outcome outcome() const;
  [[nodiscard]] Reason failure_reason() const { return failure_reason_; }
  [[nodiscard]] std::span<const Sample> samples() const { return samples_; }
  [[nodiscard]] std::span<Sample> samples() { return samples_; }
  [[nodiscard]] std::span<const Problem> problems() const { return problems_; }
  [[nodiscard]] uint64_t errors(Reason reason) const {
    return error_counts_.empty() ? 0 : error_counts_.at(static_cast<size_t>(reason));
  }
  [[nodiscard]] const ErrorCounts& error_counts() const { return error_counts_; }

 private:
  std::vector<Sample> samples_;
  std::vector<Problem> problems_;
  ErrorCounts error_counts_{};
  Outcome outcome_ = Outcome::kOk;
  Reason failure_reason_ = Reason::kIo;
  bool has_errors_ = false;
};

}  // namespace hca
