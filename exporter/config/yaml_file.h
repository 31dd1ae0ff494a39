#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

#include "base/result.h"

namespace hca {

// A YAML file, with the mistakes refused that yaml-cpp lets through.
class YamlFile {
 public:
  static constexpr size_t kMaxBytes = size_t{256} * 1024;

  // The file holds at most one document, of bounded size once aliases are expanded, in which every
  // key is plain text and none is repeated.
  static Result<YamlFile> load(const std::string& path);

  // Null for a file with nothing but comments.
  [[nodiscard]] const YAML::Node& root() const { return root_; }

  // The text of a one-line value.
  [[nodiscard]] Result<std::string> line_of(const YAML::Node& node, std::string_view key) const;

  // "<path>:<line>: <key>: <message>"
  [[nodiscard]] tl::unexpected<Error> mistake(const YAML::Node& at, std::string_view key,
                                              std::string_view message) const;

 private:
  YamlFile(std::string path, const YAML::Node& root) : path_(std::move(path)), root_(root) {}

  Result<void> check_shape(const YAML::Node& node, int depth, size_t& nodes_left) const;

  std::string path_;
  YAML::Node root_;
};

}  // namespace hca
