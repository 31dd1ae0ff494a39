// The least that reading some files can cost: prints the CPU seconds of one pass over them.
//
//   read-floor held|reopen PASSES <PATHS
//
// `held` opens each file once and uses pread. `reopen` opens, reads and closes it in every pass.
#include <sys/resource.h>

#include <array>
#include <ctime>
#include <iostream>
#include <vector>

#include "base/files.h"
#include "base/numbers.h"

namespace {

using Page = std::array<char, 4096>;

bool read_held(const std::vector<hca::Fd>& files, Page& page) {
  bool all_read = true;
  for (const hca::Fd& file : files)
    all_read &= ::pread(file.get(), page.data(), page.size(), 0) >= 0;
  return all_read;
}

bool read_reopened(const std::vector<std::string>& paths, Page& page) {
  bool all_read = true;
  for (const std::string& path : paths) {
    const auto file = hca::open_file(path);
    all_read &= file && ::read(file->get(), page.data(), page.size()) >= 0;
  }
  return all_read;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool held = arguments.at(0) == "held";
  const uint64_t passes = hca::parse_decimal(arguments.at(1)).value();

  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  std::vector<std::string> paths;
  std::vector<hca::Fd> files;
  for (std::string path; std::getline(std::cin, path);) {
    if (held) files.push_back(hca::open_file(path).value());
    paths.push_back(path);
  }

  Page page;
  const std::clock_t start = std::clock();
  for (uint64_t pass = 0; pass < passes; ++pass) {
    if (!(held ? read_held(files, page) : read_reopened(paths, page))) return 1;
  }
  std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC /
                   static_cast<double>(passes)
            << "\n";
} catch (const std::exception& error) {
  std::cerr << "read-floor: " << error.what() << "\n";
  return 1;
}
