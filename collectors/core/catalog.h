#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "base/result.h"
#include "model/families/family.h"

namespace hca {

// Every family by name. It refuses a name that would spoil the page: an illegal one, a second
// type for a name, or gauge `x` beside counter `x_total`. Thread-safe.
class Catalog {
 public:
  static constexpr size_t kMaxFamilies = 20'000;

  // Registers a constant, which must outlive the catalog.
  Result<void> add(const Family& family);

  // The family of a name learnt at run time, made on first use. Keep the pointer.
  Result<const Family*> intern(std::string_view name, Type type, std::string_view help,
                               Profile profile = Profile::kDefault);

  // One copy, for good, of a file's or a counter's name that many adapters have.
  const std::string& keep(std::string_view name);

  // One copy of whatever `make` gives for this key, such as a plan that like ports can share.
  template <class Make, class Shared = const std::invoke_result_t<Make>>
  std::shared_ptr<Shared> share(const std::string& key, Make make) {
    auto known = find_shared(key, nullptr);
    if (!known) known = find_shared(key, std::make_shared<Shared>(make()));
    return std::static_pointer_cast<Shared>(known);
  }

  // Limits the families that anyone will look at. Call it before the first read.
  void want_only(std::function<bool(const Family&)> wanted) { wanted_ = std::move(wanted); }

  // A reader may skip a file whose family is not wanted.
  [[nodiscard]] bool wants(const Family& family) const { return !wanted_ || wanted_(family); }

 private:
  struct Owned {
    std::string name;
    std::string help;
    Family family;
  };

  Result<void> claim(const Family& family);
  std::shared_ptr<const void> find_shared(const std::string& key,
                                          std::shared_ptr<const void> otherwise);

  std::function<bool(const Family&)> wanted_;
  std::mutex mutex_;
  std::deque<Owned> owned_;
  std::set<std::string, std::less<>> kept_;
  std::map<std::string, const Family*, std::less<>> taken_;
  std::map<std::string, std::weak_ptr<const void>> shared_;
};

}  // namespace hca
