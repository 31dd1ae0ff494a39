#pragma once

#include <cerrno>
#include <functional>
#include <memory>
#include <string>

#include "base/result.h"
#include "collectors/kernel/live/verbs_library.h"

namespace hca::probe {

template <class Object>
using Owned = std::unique_ptr<Object, std::function<int(Object*)>>;

// What sends packets, beside what the collectors use. Posting and polling are inline functions that
// go straight to the provider.
struct Verbs : VerbsLibrary {
  decltype(&ibv_query_port) ask_port = find("ibv_query_port");
  decltype(&ibv_query_pkey) query_pkey = find("ibv_query_pkey");
  decltype(&ibv_alloc_pd) alloc_pd = find("ibv_alloc_pd");
  decltype(&ibv_dealloc_pd) dealloc_pd = find("ibv_dealloc_pd");
  decltype(&ibv_reg_mr) register_memory = find("ibv_reg_mr");
  decltype(&ibv_dereg_mr) dereg_mr = find("ibv_dereg_mr");
  decltype(&ibv_create_cq) create_cq = find("ibv_create_cq");
  decltype(&ibv_destroy_cq) destroy_cq = find("ibv_destroy_cq");
  decltype(&ibv_create_qp) create_qp = find("ibv_create_qp");
  decltype(&ibv_modify_qp) modify_qp = find("ibv_modify_qp");
  decltype(&ibv_destroy_qp) destroy_qp = find("ibv_destroy_qp");
  decltype(&ibv_create_ah) create_ah = find("ibv_create_ah");
  decltype(&ibv_destroy_ah) destroy_ah = find("ibv_destroy_ah");
  decltype(&ibv_wc_status_str) status_text = find("ibv_wc_status_str");
};

// The error of a call that was `doing` something. Its code is never 0.
inline tl::unexpected<Error> verbs_failure(const std::string& doing, int code = errno) {
  return failure_in(doing, system_failure(code > 0 ? code : EIO).value());
}

// Whether nothing answered at the address.
inline bool is_unanswered(const Error& error) {
  return error.code == ETIMEDOUT || error.code == EHOSTUNREACH;
}

// Whether the error comes from who runs the probe, and not from the adapter.
inline bool is_of_caller(const Error& error) {
  return error.code == ENOMEM || error.code == EPERM || error.code == EACCES ||
         error.code == EAGAIN || error.code == EMFILE || error.code == ENFILE;
}

}  // namespace hca::probe
