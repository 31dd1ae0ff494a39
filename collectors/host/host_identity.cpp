// The `host` collector: the host's name, boot and uptime.

#include <memory>
#include <string>
#include <vector>

#include "collectors/core/attribute.h"
#include "collectors/host/collectors.h"
#include "model/families/host.h"

namespace hca {
namespace {

Result<double> parse_uptime(std::string_view text) {
  auto seconds = parse_real(text.substr(0, text.find(' ')));
  if (!seconds || *seconds < 0) return not_a("a number of seconds", text);
  return seconds;
}

class HostReader : public Reader {
 public:
  HostReader(const Target& target, const ReaderContext& context)
      : procfs_(target.path, context),
        uptime_(procfs_, "uptime", Attribute::Use::kSeldom),
        name_(procfs_, "sys/kernel/hostname", Attribute::Use::kSeldom),
        boot_id_(procfs_, "sys/kernel/random/boot_id", Attribute::Use::kSeldom) {}

  void read(const Reading& /*reading*/, Batch& batch) override {
    // A host that keeps these to itself has no fault, so their errors are not counted.
    Batch unreported;
    batch.add(family::kHostInfo,
              {{"name", name_.text(unreported).value_or("")},
               {"boot_id", boot_id_.text(unreported).value_or("")}},
              1);
    if (const auto seconds = uptime_.read(unreported, parse_uptime)) {
      batch.add(family::kHostUptime, {}, *seconds);
    } else {
      batch.note({Reason::kNotApplicable, uptime_.path(),
                  "the uptime is unknown, so counts of link losses and errors are not judged",
                  "set path.procfs to where procfs is mounted"});
    }
  }

 private:
  SysfsDirectory procfs_;
  Attribute uptime_;
  Attribute name_;
  Attribute boot_id_;
};

std::vector<Target> the_host(const Survey& survey) { return {{.path = survey.host.paths.procfs}}; }

}  // namespace

Collector host_collector() {
  return {.name = "host",
          .help = "The host's name and uptime, for the findings and the status page",
          .reach = Reach::kMemory,
          .families = {&family::kHostInfo, &family::kHostUptime},
          .targets = the_host,
          .make_reader = make_reader<HostReader>};
}

}  // namespace hca
