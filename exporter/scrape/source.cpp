#include "exporter/scrape/source.h"

#include <algorithm>
#include <cerrno>

namespace hca {
namespace {

bool has(const Batch& batch, const Problem& problem) {
  return std::ranges::any_of(batch.problems(), [&](const Problem& other) {
    return other.reason == problem.reason && other.subject == problem.subject;
  });
}

}  // namespace

Source::Source(const Collector& collector, Target target, const ReaderContext& context, Log& log)
    : collector_(collector),
      target_(std::move(target)),
      kernel_(context.kernel),
      context_{context.settings, context.catalog, context.descriptors, kernel_},
      log_(log),
      labels_{{"collector", collector.name}, {"device", target_.device}} {}

std::shared_ptr<const Report> Source::read(const Host& host, Renewal renewal) {
  const std::shared_ptr<Report> report = start_report();
  report->batch.reserve_like(previous_->batch);
  fill(host, std::max(renewal, std::exchange(owed_, Renewal::kNone)), report->batch);
  report->batch.drop_duplicates();
  std::ranges::transform(previous_->errors_so_far, report->batch.error_counts(),
                         report->errors_so_far.begin(), std::plus());
  add_status(*report);
  log_changes(previous_->batch, report->batch);
  report->finished = Clock::now();
  previous_ = report;
  return report;
}

std::shared_ptr<const Report> Source::unanswered(std::string cause, Clock::duration waited,
                                                 const Report* earlier) const {
  const std::shared_ptr<Report> report = start_report();
  report->finished = report->started;
  report->started -= waited;
  report->batch.fail(problem_from(target_.path, {ETIMEDOUT, std::move(cause)}));
  if (earlier != nullptr) report->errors_so_far = earlier->errors_so_far;
  add_status(*report);
  return report;
}

Log::Fields Source::log_fields() const {
  return {{"collector", std::string(collector_.name)}, {"device", target_.device}};
}

std::shared_ptr<Report> Source::start_report() const {
  auto report = std::make_shared<Report>();
  report->collector = &collector_;
  report->device = labels_["device"];
  report->started = Clock::now();
  return report;
}

void Source::fill(const Host& host, Renewal renewal, Batch& batch) {
  if (target_.obstacle) return batch.fail(*target_.obstacle);
  const auto discard = [&](std::string cause, std::string fix) {
    batch = Batch();
    batch.fail({Reason::kIo, target_.path, std::move(cause), std::move(fix)});
  };
  try {
    if (!reader_) reader_ = collector_.make_reader(target_, context_);
    reader_->read({host, kernel_, renewal}, batch);
  } catch (const std::exception& error) {
    // A bug in one reader, or no memory for it, must not cost the others.
    reader_.reset();
    discard(error.what(), "report this as a bug");
  }
  if (const auto whole = kernel_.end_shortage(); !whole) {
    owed_ = std::max(renewal, Renewal::kSearch);
    discard(whole.error().message, "raise the descriptor limit: LimitNOFILE= or ulimit -n");
  }
}

void Source::add_status(Report& report) const {
  Batch& batch = report.batch;
  report.outcome = batch.outcome();
  if (report.outcome == Outcome::kUnavailable) {
    batch.add(kCollectorUnavailable, labels_.with("reason", info(batch.failure_reason()).label), 1);
  } else if (report.outcome != Outcome::kAbsent) {
    batch.add(kCollectorSuccess, labels_, report.outcome == Outcome::kOk);
  }
  for (size_t reason = 0; reason < kReasons.size(); ++reason) {
    const uint64_t count = report.errors_so_far.at(reason);
    if (count > 0) batch.add(kReadErrors, labels_.with("reason", kReasons.at(reason).label), count);
  }
}

void Source::log_changes(const Batch& before, const Batch& after) {
  const auto describe = [this](const Problem& problem) {
    Log::Fields fields = log_fields();
    fields.emplace_back("reason", info(problem.reason).label);
    fields.emplace_back("source", problem.subject);
    return fields;
  };
  for (const Problem& problem : after.problems()) {
    if (has(before, problem)) continue;
    Log::Fields fields = describe(problem);
    fields.insert(fields.end(), {{"cause", problem.cause}, {"fix", problem.fix}});
    const bool expected = info(problem.reason).outcome != Outcome::kFailed;
    expected ? log_.info("source not available", fields) : log_.warn("problem started", fields);
  }
  for (const Problem& problem : before.problems()) {
    if (!has(after, problem)) log_.info("problem ended", describe(problem));
  }
}

}  // namespace hca
