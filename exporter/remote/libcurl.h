#pragma once

#include <curl/curl.h>

#include "base/symbol.h"

namespace hca::remote {

// The host's libcurl, of version 7.61 or later. Hosts that only run the daemon need none, so it is
// loaded and not linked. It stays loaded, since its resolver's threads may outlive a request.
struct Libcurl {
  static void* open() {
    void* usual = ::dlopen("libcurl.so.4", RTLD_NOW);
    return usual != nullptr ? usual : ::dlopen("libcurl-gnutls.so.4", RTLD_NOW);
  }

  Symbol find(const char* name) {
    const Symbol symbol(library, name);
    is_whole = is_whole && symbol.address != nullptr;
    return symbol;
  }

  void* library = open();
  bool is_whole = true;
  decltype(&curl_global_init) global_init = find("curl_global_init");
  decltype(&curl_easy_init) easy_init = find("curl_easy_init");
  decltype(&curl_easy_setopt) set = find("curl_easy_setopt");
  decltype(&curl_easy_getinfo) get = find("curl_easy_getinfo");
  decltype(&curl_easy_strerror) describe = find("curl_easy_strerror");
  decltype(&curl_easy_cleanup) easy_cleanup = find("curl_easy_cleanup");
  decltype(&curl_multi_init) multi_init = find("curl_multi_init");
  decltype(&curl_multi_add_handle) add = find("curl_multi_add_handle");
  decltype(&curl_multi_remove_handle) remove = find("curl_multi_remove_handle");
  decltype(&curl_multi_perform) perform = find("curl_multi_perform");
  decltype(&curl_multi_wait) wait = find("curl_multi_wait");
  decltype(&curl_multi_info_read) next_message = find("curl_multi_info_read");
  decltype(&curl_multi_cleanup) multi_cleanup = find("curl_multi_cleanup");
};

}  // namespace hca::remote
