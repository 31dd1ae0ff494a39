#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace hca::testing {

// A temporary directory tree, written one file at a time.
class Tree {
 public:
  Tree() : root_((std::filesystem::temp_directory_path() / "hca-test-XXXXXX").string()) {
    if (::mkdtemp(root_.data()) == nullptr) std::abort();
  }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string path(const std::string& relative) const {
    return root_ + "/" + relative;
  }

  // Rewrites in place, as sysfs does, so that open descriptors see the new text.
  Tree& file(const std::string& relative, std::string_view text) {
    std::ofstream(with_parents(relative), std::ios::binary) << text;
    return *this;
  }

  Tree& directory(const std::string& relative) {
    std::filesystem::create_directories(path(relative));
    return *this;
  }

  Tree& link(const std::string& relative, const std::string& target) {
    std::filesystem::create_symlink(target, with_parents(relative));
    return *this;
  }

 private:
  [[nodiscard]] std::filesystem::path with_parents(const std::string& relative) const {
    std::filesystem::path full = path(relative);
    std::filesystem::create_directories(full.parent_path());
    return full;
  }

  std::string root_;
};

}  // namespace hca::testing
