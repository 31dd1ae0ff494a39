#include "collectors/workload/cgroup.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/kernel/kernel.h"
#include "model/labels.h"

namespace hca {
namespace {

constexpr size_t kMaxProcFile = size_t{1024} * 1024;

using Path = std::vector<std::string_view>;

// Cleaned here, so that two names which would become one label are one workload.
Workload named(std::string_view kind, std::string_view name) {
  std::string text = clean_text(name);
  if (text.size() > Labels::kMaxValueBytes) {
    // A character that is cut in two becomes a replacement of three bytes.
    text = clean_text(text.substr(0, Labels::kMaxValueBytes - 3));
  }
  return {kind, std::move(text)};
}

// /slurm/uid_1000/job_42/step_0, or /system.slice/slurmstepd.scope/job_42/step_0/user/task_0
std::optional<Workload> slurm_job(const Path& path) {
  constexpr std::string_view kPrefix = "job_";
  bool under_slurm = false;
  for (const std::string_view part : path) {
    if (under_slurm && is_sluid(part)) return Workload{"slurm", std::string(part)};
    if (under_slurm && part.starts_with(kPrefix)) {
      const auto job = parse_decimal(part.substr(kPrefix.size()));
      if (job) return Workload{"slurm", std::to_string(*job)};
    }
    under_slurm = under_slurm || part.find("slurm") != std::string_view::npos;
  }
  return std::nullopt;
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

// /pbs_jobs.service/jobid/102.server, /pbspro/102[3].server or /torque/102.server
std::optional<Workload> pbs_job(const Path& path) {
  const auto is_top = [](std::string_view part) {
    return is_listed("pbs_jobs* pbspro* torque", part);
  };
  const auto job = std::find_if(std::ranges::find_if(path, is_top), path.end(), starts_with_digit);
  return job == path.end() ? std::nullopt : std::optional(named("pbs", *job));
}

// /lsf/<cluster>/job.<id>.<pid>.<time>, where the id of an array's element is 123[4].
std::optional<Workload> lsf_job(const Path& path) {
  for (auto part = std::ranges::find(path, "lsf"); part != path.end(); ++part) {
    std::string_view rest = *part;
    if (take_until(rest, '.') == "job" && starts_with_digit(rest))
      return named("lsf", take_until(rest, '.'));
  }
  return std::nullopt;
}

// pod<uid>, or kubepods-burstable-pod<uid with underscores>.slice. From inside a cgroup namespace
// the parents are only `..`, so they are not consulted.
std::optional<Workload> pod(const Path& path) {
  constexpr long kUidDigits = 32;
  const auto digit = [](unsigned char c) { return std::isxdigit(c) != 0; };
  for (std::string_view part : path) {
    if (const size_t end = part.find(".slice"); end != std::string_view::npos) {
      part = part.substr(0, end);
      part.remove_prefix(part.rfind('-') + 1);
    }
    if (!part.starts_with("pod")) continue;
    std::string uid(part.substr(3));
    std::ranges::replace(uid, '_', '-');
    // A static pod's UID has no dashes.
    const long dashes = std::ranges::count(uid, '-');
    if (std::ranges::count_if(uid, digit) == kUidDigits && (dashes == 4 || dashes == 0) &&
        std::ssize(uid) == kUidDigits + dashes) {
      return Workload{"pod", std::move(uid)};
    }
  }
  return std::nullopt;
}

// The innermost, since a user's services are nested in user@<uid>.service.
std::optional<Workload> unit(const Path& path) {
  const auto part = std::find_if(path.rbegin(), path.rend(), [](std::string_view name) {
    return name.ends_with(".service") || name.ends_with(".scope");
  });
  if (part == path.rend() || (part->starts_with("session-") && part->ends_with(".scope")))
    return std::nullopt;
  return named("unit", *part);
}

Result<uint64_t> process_of(std::string_view status) {
  constexpr std::string_view kField = "\nTgid:";
  const size_t start = status.find(kField);
  if (start == std::string_view::npos) return not_a("a process's status", status);
  status.remove_prefix(start + kField.size());
  return parse_decimal(status.substr(0, status.find('\n')));
}

}  // namespace

bool is_sluid(std::string_view name) {
  constexpr size_t kLength = 14;
  return name.size() == kLength && name.starts_with('s') &&
         name.find_first_not_of("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 1) == std::string_view::npos;
}

std::optional<Workload> parse_cgroups(std::string_view text) {
  // v1 has a line for each hierarchy. The later ones are systemd's own, and the most exact.
  std::vector<Path> paths;
  for (const std::string_view line : split(text, "\n")) {
    const size_t slash = line.find('/');
    if (slash != std::string_view::npos) paths.push_back(split(line.substr(slash), "/"));
  }
  std::ranges::reverse(paths);
  for (const auto recognise : {slurm_job, pbs_job, lsf_job, pod, unit}) {
    for (const Path& path : paths) {
      if (auto workload = recognise(path)) return workload;
    }
  }
  return std::nullopt;
}

Result<Workload> workload_of(Kernel& kernel, const std::string& procfs, uint32_t thread) {
  const auto read = [&](uint64_t id, const char* file) {
    return kernel.read_all(procfs + "/" + std::to_string(id) + "/" + file, kMaxProcFile, 0);
  };
  // A kernel without cgroups has no such file.
  if (auto workload = parse_cgroups(read(thread, "cgroup").value_or(""))) return *workload;
  return read(thread, "status")
      .and_then(process_of)
      .and_then([&](uint64_t process) { return read(process, "comm"); })
      .map([](const std::string& name) { return named("process", trim(name)); });
}

bool in_host_pid_namespace(Kernel& kernel) {
  constexpr uint64_t kFirstPidNamespace = 0xEFFFFFFC;
  const auto status = kernel.status("/proc/self/ns/pid");
  return !status || status->inode == kFirstPidNamespace;
}

}  // namespace hca
