#include "exporter/http/credentials.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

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
  const std::string_view named = take_until(header, ' ');
  return lower_case(named) == lower_case(scheme) ? trim(header) : std::string_view();
}

}  // namespace hca
