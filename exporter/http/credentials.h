#pragma once

#include <array>
#include <string_view>

namespace hca {

// Secrets are compared and remembered by digest, so that timing shows neither text nor length.
using Digest = std::array<unsigned char, 32>;

Digest digest_of(std::string_view secret);
bool same_secret(std::string_view a, std::string_view b);

// What follows `scheme` in an Authorization header; empty if it names another scheme.
std::string_view credentials_in(std::string_view header, std::string_view scheme);

}  // namespace hca
