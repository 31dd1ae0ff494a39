#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/collector.h"

namespace hca {

// Pairs one driver's directories with its adapters, excluded ones too, by one rule after another.
class DebugMatching {
 public:
  DebugMatching(const Host& host, std::string_view driver, std::string_view root);

  // `directory_of` names the directory that an adapter would have.
  void pair_by(const std::function<std::string(const Device&)>& directory_of);

  // For directories that carry an adapter's first name, which a rename leaves behind. Probe order
  // is not bus order, so with more than one left there is no telling.
  void pair_renamed(std::string_view fix);

  // The directories that are still unpaired, with their inodes. One that is erased stays unread.
  std::map<std::string, uint64_t>& directories() { return directories_; }

  // One target for each of the driver's directories: `path` is the directory and `device` its
  // adapter's name, or its own where it has no adapter. A directory that is, or may be, an excluded
  // adapter's has none. An adapter whose directory is out of reach, or cannot be told from
  // another's, gets a target with an obstacle and no path.
  std::vector<Target> finish();

 private:
  using Adapter = std::shared_ptr<const Device>;

  void add(const std::string& device, const Adapter& adapter, const std::string& directory,
           uint64_t inode);
  void obstruct(const Problem& problem);

  const Host& host_;
  std::optional<Problem> obstacle_;
  std::string root_path_;
  std::vector<Adapter> adapters_;  // still unpaired
  std::map<std::string, uint64_t> directories_;
  std::vector<Target> targets_;
};

// Why a driver's top directory cannot be listed. Nothing if it can, or does not exist.
std::optional<Problem> debugfs_obstacle(const Host& host, std::string_view root);

// Like problem_from, but tells missing privilege (EACCES) from kernel lockdown (EPERM).
Problem debugfs_problem(std::string path, const Error& error);

}  // namespace hca
