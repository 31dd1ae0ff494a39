#include "collectors/redaction/redact.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "collectors/redaction/rules.h"

namespace hca {
namespace {

void keep(std::string& /*part*/, StandIns& /*stand_ins*/) {}

template <StandIns::OfBytes stand_in>
void hex_text(std::string& text, StandIns& stand_ins) {
  text = stand_ins.in_hex(text, stand_in);
}

void host_name(std::string& text, StandIns& stand_ins) { text = stand_ins.host(text) + "\n"; }

// The lines after the lot are a dump of the cable's memory, where the serial number is again.
void hfi1_cable(std::string& text, StandIns& stand_ins) {
  constexpr std::string_view kSerial = "\nSerial:";
  const size_t label = text.find(kSerial);
  if (label == std::string::npos) return text.resize(std::min(text.find('\n'), text.size()));
  const size_t start = label + kSerial.size();
  const std::string serial = text.substr(start, text.find("\nDate:", start) - start);
  text.resize(start);
  text += stand_ins.serial_number(serial) + "\nDate:\nLot:\n";
}

// These two keep only whether the host is a guest, and whether NVIDIA's driver is the open one.
void processor(std::string& text, StandIns& /*stand_ins*/) {
  std::string kept;
  for (const std::string_view word : split(text, " \t\n")) {
    if (word == "flags" || word == "hypervisor") kept.append(word).append(" ");
  }
  text = kept;
}

void gpu_driver(std::string& text, StandIns& /*stand_ins*/) {
  const bool is_open = text.find("Open Kernel Module") != std::string::npos;
  text = is_open ? "Open Kernel Module\n" : "Kernel Module\n";
}

void node_description(std::string& reply, StandIns& stand_ins) {
  reply = stand_ins.switch_name(reply.c_str());
}

struct Rule {
  std::string_view calls;
  const char* subject;  // a glob, in which procfs is /proc wherever it is mounted
  void (*redact)(std::string& part, StandIns& stand_ins);
  std::string_view request{};  // how it begins
  // For a reply whose meaning depends on what was asked.
  void (*redact_reply_to)(std::string_view request, std::string& part, StandIns&) = nullptr;
};

// The first row that fits applies. An answer that none fits is left out, so that a new kind of call
// gives nothing away before it has a row.
constexpr auto kRules = std::to_array<Rule>({
    {"read", "*/node_guid", hex_text<&StandIns::identifier>},
    {"read", "*/sys_image_guid", hex_text<&StandIns::identifier>},
    {"read", "*/gids/*", hex_text<&StandIns::ipv6>},
    {"read", "*/qsfp_dump[0-9]", hfi1_cable},
    {"read", "/proc/sys/kernel/hostname", host_name},
    {"read", "/proc/sys/kernel/random/boot_id", hex_text<&StandIns::identifier>},
    {"read", "/proc/[0-9]*/cgroup", redact_cgroups},
    {"read", "/proc/[0-9]*/comm", redact_process_name},
    {"read", "/proc/[0-9]*/status", redact_process_status},
    {"read", "/proc/driver/nvidia/gpus/*", redact_gpu_information},
    {"read", "/proc/driver/nvidia/version", gpu_driver},
    {"read", "/proc/cpuinfo", processor},
    {"read open_directory list status link real_path file_system leased ethtool verbs_limits", "*",
     keep},
    {"netlink", "0", redact_route_netlink},      // NETLINK_ROUTE
    {"netlink", "20", redact_rdma_netlink},      // NETLINK_RDMA
    {"netlink", "16", keep, "", redact_module},  // NETLINK_GENERIC
    {"mad", "*", keep, "performance"},
    {"mad", "*", redact_node_info, "neighbor 0x11"},
    {"mad", "*", node_description, "neighbor 0x10"},
    {"port_register", "*", redact_module_page, "PDDR 3"},
    {"port_register", "*", keep},
    {"kernel_log", "*", redact_log_record},
});

const Rule* rule_for(const Question& question, const std::string& procfs) {
  std::string subject = question.subject;
  if (subject.starts_with(procfs + "/")) subject.replace(0, procfs.size(), "/proc");
  const auto* rule = std::ranges::find_if(kRules, [&](const Rule& row) {
    return has_word(row.calls, question.call) && question.request.starts_with(row.request) &&
           ::fnmatch(row.subject, subject.c_str(), 0) == 0;
  });
  return rule == kRules.end() ? nullptr : rule;
}

}  // namespace

Recording redact(const Recording& recording, const std::string& procfs, StandIns& stand_ins) {
  const auto plain = [&](const std::string& bytes) { return stand_ins.device_names(bytes); };
  Recording result{.origin = recording.origin, .settings = {}, .answers = {}};
  result.origin["redacted"] = "yes";
  for (const auto& [name, value] : recording.settings) result.settings[name] = plain(value);
  for (const auto& [question, answer] : recording.answers) {
    const Rule* rule = rule_for(question, procfs);
    if (rule == nullptr) continue;
    KernelAnswer& redacted =
        result.answers[{plain(question.subject), question.call, plain(question.request)}] = answer;
    for (std::string& part : redacted.parts) {
      if (!part.empty()) rule->redact(part, stand_ins);
      if (rule->redact_reply_to != nullptr)
        rule->redact_reply_to(question.request, part, stand_ins);
      part = plain(part);
    }
  }
  return result;
}

}  // namespace hca
