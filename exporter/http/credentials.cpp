#include "exporter/http/credentials.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <strings.h>

#include "base/text.h"

namespace hca {

Digest digest_of(std::string_view secret) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
  return digest;
}

bool same_secret(std::string_view a, std::string_view b) {
  return CRYPTO_memcmp(digest_of(a).data(), digest_of(b).data(), sizeof(Digest)) == 0;
}

std::string_view credentials_in(std::string_view header, std::string_view scheme) {
  if (header.size() <= scheme.size() || header[scheme.size()] != ' ') return {};
  if (::strncasecmp(header.data(), scheme.data(), scheme.size()) != 0) return {};
  return trim(header.substr(scheme.size()));
}

}  // namespace hca
