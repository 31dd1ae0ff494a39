#include "collectors/kernel/recording/format.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/recording/json_text.h"

namespace hca {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormat = "hca-exporter recording";
constexpr uint64_t kLargestErrno = 4095;
// Netlink and ethtool replies hold numbers as the host's processor lays them out.
constexpr std::string_view kByteOrder =
    std::endian::native == std::endian::little ? "little" : "big";

// Text as a string, and anything else as {"hex": "..."}.
std::string print_bytes(std::string_view bytes) {
  const auto control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
  if (utf8::is_valid(bytes) && std::ranges::none_of(bytes, control)) {
    return Json(bytes).dump(-1, ' ', /*ensure_ascii=*/true);
  }
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format(R"({{"hex": "{:02x}"}})", fmt::join(start, start + bytes.size(), ""));
}

std::string print_answer(const Question& question, const KernelAnswer& answer) {
  std::string line = fmt::format(R"({{"call": {}, "of": {})", print_bytes(question.call),
                                 print_bytes(question.subject));
  if (!question.request.empty()) line += R"(, "request": )" + print_bytes(question.request);
  std::vector<std::string> parts(answer.parts.size());
  std::ranges::transform(answer.parts, parts.begin(), print_bytes);
  if (parts.size() == 1) {
    line += R"(, "reply": )" + parts[0];
  } else if (!parts.empty() || !answer.error) {
    line += fmt::format(R"(, "reply": [{}])", fmt::join(parts, ", "));
  }
  if (answer.error && answer.error->code == kNeverReturned) {
    line += R"(, "returned": false)";
  } else if (answer.error) {
    line += fmt::format(R"(, "errno": {}, "error": {})", answer.error->code,
                        print_bytes(answer.error->message));
  }
  return line + "}";
}

std::string print_texts(const Recording::Texts& texts) {
  std::vector<std::string> lines;
  for (const auto& [name, text] : texts) {
    lines.push_back(fmt::format("\n    {}: {}", Json(name).dump(), print_bytes(text)));
  }
  return fmt::format("{{{}\n  }}", fmt::join(lines, ","));
}

std::string print_history(std::string_view history) {
  std::vector<std::string> lines;
  while (!history.empty()) lines.push_back(print_bytes(take_until(history, '\n')));
  if (lines.empty()) return "";
  return fmt::format("\n  \"history\": [\n    {}\n  ],", fmt::join(lines, ",\n    "));
}

const Json& field(const Json& object, const char* name) {
  static const Json kMissing;
  const auto found = object.find(name);
  return found == object.end() ? kMissing : *found;
}

Result<std::string> parse_bytes(const Json& value, std::string_view name) {
  if (value.is_string()) return value.get<std::string>();
  const auto mistake = [&] {
    return failure(fmt::format(R"("{}" should be a string, or pairs of digits under "hex")", name));
  };
  const auto* digits = field(value, "hex").get_ptr<const std::string*>();
  if (digits == nullptr || digits->size() % 2 != 0) return mistake();
  std::string bytes(digits->size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char* pair = digits->data() + 2 * i;
    unsigned char byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return mistake();
    bytes[i] = static_cast<char>(byte);
  }
  return bytes;
}

Result<Question> parse_question(const Json& entry) {
  const auto call = parse_bytes(field(entry, "call"), "call");
  const auto subject = parse_bytes(field(entry, "of"), "of");
  const auto request =
      entry.contains("request") ? parse_bytes(field(entry, "request"), "request") : std::string();
  for (const auto* part : {&call, &subject, &request}) {
    if (!*part) return failure(part->error());
  }
  // A later release's call is passed over, but a mistyped one should not be.
  if (call->find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) {
    return failure(R"("call" should be a word in lower case, such as "read")");
  }
  return Question{*subject, *call, *request};
}

Result<std::optional<Error>> parse_error(const Json& entry) {
  if (field(entry, "returned") == false) return never_returned();
  if (!entry.contains("errno")) return std::nullopt;
  const Json& code = field(entry, "errno");
  if (!code.is_number_unsigned() || code.get<uint64_t>() > kLargestErrno) {
    return failure(R"("errno" should be the number of an error)");
  }
  if (code == kNeverReturned) return never_returned();
  if (!entry.contains("error")) return system_failure(code.get<int>()).value();
  return parse_bytes(field(entry, "error"), "error").map([&](const std::string& message) {
    return std::optional(Error{code.get<int>(), message});
  });
}

Result<KernelAnswer> parse_answer(const Json& entry) {
  const auto error = parse_error(entry);
  if (!error) return failure(error.error());
  KernelAnswer answer{.parts = {}, .error = *error};
  const Json& reply = field(entry, "reply");
  if (reply.is_null() && answer.error) return answer;
  for (size_t i = 0; i < (reply.is_array() ? reply.size() : 1); ++i) {
    auto bytes = parse_bytes(reply.is_array() ? reply[i] : reply, "reply");
    if (!bytes) return failure(bytes.error());
    answer.parts.push_back(std::move(*bytes));
  }
  return answer;
}

Result<KernelAnswers> parse_answers(const Json& entries) {
  if (!entries.is_array()) return failure(R"("answers" should be a list)");
  KernelAnswers answers;
  for (const Json& entry : entries) {
    auto question = parse_question(entry);
    auto answer = question ? parse_answer(entry) : failure(question.error());
    if (answer && answers.contains(*question)) answer = failure("it repeats an earlier call");
    if (!answer) return failure_in(fmt::format("answer {}", answers.size() + 1), answer.error());
    answers.emplace(std::move(*question), std::move(*answer));
  }
  return answers;
}

Result<Recording::Texts> parse_texts(const Json& root, const char* section) {
  const Json& object = field(root, section);
  if (!object.is_object()) return failure(fmt::format(R"("{}" should be an object)", section));
  Recording::Texts texts;
  for (const auto& item : object.items()) {
    auto text = parse_bytes(item.value(), "each value");
    if (!text) return failure_in(section, text.error());
    texts.emplace(item.key(), std::move(*text));
  }
  return texts;
}

Result<std::string> parse_history(const Json& lines) {
  if (!lines.is_null() && !lines.is_array()) return failure(R"("history" should be a list)");
  std::string history;
  for (const Json& line : lines) {
    const auto text = parse_bytes(line, "each line");
    if (!text) return failure_in("history", text.error());
    history += *text + "\n";
  }
  return history;
}

Result<void> check_heading(const Json& root) {
  if (field(root, "format") != kFormat) {
    return failure(fmt::format(R"(it is not a recording: its "format" is not "{}")", kFormat));
  }
  const Json& version = field(root, "version");
  if (!version.is_number_unsigned() || version == 0) {
    return failure(R"("version" should be a whole number above 0)");
  }
  if (version.get<uint64_t>() > kRecordingVersion) {
    return failure(
        fmt::format("it has format version {}, and this release reads up to {}: use a "
                    "newer hca-exporter",
                    version.get<uint64_t>(), kRecordingVersion));
  }
  if (field(root, "byte_order") != kByteOrder) {
    return failure(fmt::format(R"(its "byte_order" is not "{}" like this machine's)", kByteOrder));
  }
  return {};
}

}  // namespace

std::string print_recording(const Recording& recording) {
  std::string text = fmt::format(R"({{
  "format": "{}",
  "version": {},
  "byte_order": "{}",
  "origin": {},
  "settings": {},{}
  "answers": [)",
                                 kFormat, recording.history.empty() ? 1 : 2, kByteOrder,
                                 print_texts(recording.origin), print_texts(recording.settings),
                                 print_history(recording.history));
  std::string_view separator = "\n    ";
  for (const auto& [question, answer] : recording.answers) {
    text.append(std::exchange(separator, ",\n    ")).append(print_answer(question, answer));
  }
  return text + "\n  ]\n}\n";
}

Result<Recording> parse_recording(std::string_view text) {
  const auto root = parse_json_text(text);
  if (!root) return failure(root.error());
  if (const auto heading = check_heading(*root); !heading) return failure(heading.error());
  auto origin = parse_texts(*root, "origin");
  if (!origin) return failure(origin.error());
  auto settings = parse_texts(*root, "settings");
  if (!settings) return failure(settings.error());
  auto answers = parse_answers(field(*root, "answers"));
  if (!answers) return failure(answers.error());
  auto history = parse_history(field(*root, "history"));
  if (!history) return failure(history.error());
  return Recording{std::move(*origin), std::move(*settings), std::move(*answers),
                   std::move(*history)};
}

}  // namespace hca
