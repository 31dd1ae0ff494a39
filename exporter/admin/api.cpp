#include "exporter/admin/api.h"

#include <prometheus/counter.h>

#include <algorithm>
#include <cerrno>

#include "exporter/admin/families.h"
#include "exporter/admin/fault_routes.h"

namespace hca {
namespace {

constexpr Duration kBodyPatience = std::chrono::seconds(5);
// Lets a route that gives up in time say why.
constexpr Duration kGrace(500);

struct Route {
  std::string_view method;
  std::string_view path;
  std::string_view needs;  // in admin.allow
  std::string_view action;
};

constexpr auto kRoutes = std::to_array<Route>({
    {"GET", "/admin/fault", "fault", "list_faults"},
    {"POST", "/admin/fault", "fault", "arm"},
    {"DELETE", "/admin/fault", "fault", "disarm_all"},
    {"GET", "/admin/reset", "reset", "list_resets"},
    {"POST", "/admin/reset", "reset", "reset"},
});

struct Status {
  Refusal refusal;
  int code;
  std::string_view result;
};

constexpr auto kStatuses = std::to_array<Status>({
    {Refusal::kMalformed, 400, "malformed"},
    {Refusal::kUnauthorized, 401, "unauthorized"},
    {Refusal::kForbidden, 403, "forbidden"},
    {Refusal::kUnknown, 404, "not_found"},
    {Refusal::kBadMethod, 405, "bad_method"},
    {Refusal::kBusy, 409, "conflict"},
    {Refusal::kTooLarge, 413, "too_large"},
    {Refusal::kUnable, 422, "unsupported"},
    {Refusal::kThrottled, 429, "throttled"},
    {Refusal::kKernel, 502, "kernel_refused"},
});

constexpr std::string_view kJson = "application/json";

std::string error_body(std::string_view message) { return print({{"error", message}}) + "\n"; }

const Route* route_of(const Request& request) {
  const auto* found = std::ranges::find_if(kRoutes, [&](const Route& route) {
    return route.path == request.path() && route.method == request.method();
  });
  return found == kRoutes.end() ? nullptr : found;
}

std::string methods_of(std::string_view path) {
  std::string methods;
  for (const Route& route : kRoutes) {
    if (route.path == path) methods.append(methods.empty() ? "" : ", ").append(route.method);
  }
  return methods;
}

// Only a POST must have a body, and names a device.
Result<Call> read_call(const Request& request, AuditRecord& record) {
  // Ignoring ?dry_run=true would do for real what was meant as a trial.
  if (!request.query().empty()) return refuse(Refusal::kMalformed, "fields go in the JSON body");
  const bool is_post = request.method() == "POST";
  const auto body = request.read_body(AdminApi::kMaxBodyBytes, kBodyPatience);
  if (!body) {
    return refuse(body.error().code == EFBIG ? Refusal::kTooLarge : Refusal::kMalformed,
                  body.error().message);
  }
  auto fields = parse_fields(body->empty() && !is_post ? "{}" : *body);
  if (!fields) return failure(fields.error());
  Description parameters = fields->list();
  std::erase_if(parameters, [](const auto& field) { return field.first == "reason"; });
  if (!parameters.empty()) record.parameters = print(to_json(parameters));

  Call call{.fields = std::move(*fields), .give_up = Clock::now() + kKernelPatience};
  if (is_post) {
    call.fields.require("device");
    record.device = call.device = call.fields.text("device").value_or("");
  }
  record.reason = call.reason = call.fields.text("reason").value_or("");
  call.dry_run = call.fields.flag("dry_run").value_or(false);
  if (record.action == "arm" && !call.fields.flag("enable").value_or(true)) {
    record.action = "disarm";
  }
  return call.fields.status().map([&] { return std::move(call); });
}

}  // namespace

Response AdminApi::handle(const Request& request) {
  const Route* route = route_of(request);
  AuditRecord record{.peer = std::string(request.peer()),
                     .request = std::string(request.method()).append(" ").append(request.path()),
                     .action = std::string(route != nullptr ? route->action : "unknown")};
  Response response{.content_type = kJson};
  const Result<Answer> answer = admit(request, record, response);
  if (answer) {
    response.body = print(answer->body, 2) + "\n";
    record.result = answer->body.value("dry_run", false) ? "dry_run" : "ok";
    if (answer->ignored) record.result = "ignored";
    record.detail = answer->detail;
  } else {
    const auto* status =
        std::ranges::find(kStatuses, static_cast<Refusal>(answer.error().code), &Status::refusal);
    response.status = status != kStatuses.end() ? status->code : 500;
    response.body = error_body(answer.error().message);
    record.result = status != kStatuses.end() ? status->result : "error";
    if (record.detail.empty()) record.detail = answer.error().message;
  }
  record.status = response.status;
  account(record);
  return response;
}

Response AdminApi::answer_refused(std::string_view peer, int status, std::string_view cause) {
  account({.peer = std::string(peer),
           .action = "unknown",
           .result = status == 500 ? "error" : "malformed",
           .status = status});
  return {.status = status, .body = error_body(cause), .content_type = kJson};
}

void AdminApi::account(const AuditRecord& record) {
  parts_.audit(record);
  parts_.own_metrics.counter(kAdminRequests, {{"action", record.action}, {"result", record.result}})
      .Increment();
}

// Nothing is told to a caller without the token, not even which routes exist.
Result<Answer> AdminApi::admit(const Request& request, AuditRecord& record, Response& response) {
  const auto verdict = guard_.check(request.header("Authorization"), Clock::now());
  if (!verdict.accepted) {
    record.detail = verdict.cause;
    if (verdict.throttled) {
      response.headers.emplace_back("Retry-After", "60");
      return refuse(Refusal::kThrottled, "too many wrong tokens; the right one still works");
    }
    response.headers.emplace_back("WWW-Authenticate", "Bearer");
    return refuse(Refusal::kUnauthorized, "send a valid token as Authorization: Bearer <token>");
  }
  const Route* route = route_of(request);
  if (route == nullptr) {
    const std::string methods = methods_of(request.path());
    if (methods.empty()) return refuse(Refusal::kUnknown, "try /admin/fault or /admin/reset");
    response.headers.emplace_back("Allow", methods);
    return refuse(Refusal::kBadMethod, "use one of " + methods);
  }
  // Read even if it is then forbidden, so that the audit line says what was asked for.
  auto call = read_call(request, record);
  if (std::ranges::count(parts_.allowed, route->needs) == 0) {
    return refuse(Refusal::kForbidden, "admin.allow does not have " + std::string(route->needs));
  }
  if (!call) return failure(call.error());
  return run_with_deadline(record.action, *call);
}

// A stuck kernel must not keep the listener's threads, which a disarm may need.
Result<Answer> AdminApi::run_with_deadline(const std::string& action, Call& call) {
  if (action != "arm" && action != "reset") {
    if (auto checked = call.fields.finish(); !checked) return failure(checked.error());
  }
  // Ours end first, and need no new thread: looking for the others can block.
  Leases::Ending begun;
  if (action.starts_with("disarm") && !call.dry_run) {
    const auto only = action == "disarm" ? std::optional(call.device) : std::nullopt;
    begun = parts_.faults.leases().begin_ending("disarm", only);
  }

  const auto work = background_.start(
      action + " " + call.device, [=, this]() mutable { return dispatch(action, call, begun); });
  if (auto answer = result_by(work, call.give_up + kGrace)) return std::move(*answer);
  const std::string cause = work.valid() ? "the kernel did not answer within " +
                                               format_duration(kKernelPatience) +
                                               "; a write that was under way may still take effect"
                                         : "too many requests like this one are stuck";
  return refuse(Refusal::kKernel, cause + account_for(begun));
}

Result<Answer> AdminApi::dispatch(std::string_view action, Call& call,
                                  const Leases::Ending& begun) {
  if (action == "arm") return arm_fault(parts_.faults, call, parts_.max_fault_duration);
  if (action == "reset") return parts_.resets.reset(call);
  if (action == "disarm") return disarm_fault(parts_.faults, call, begun);
  if (action == "disarm_all") return disarm_every_fault(parts_.faults, call, begun);
  return action == "list_faults" ? list_faults(parts_.faults) : parts_.resets.list();
}

}  // namespace hca
