// Built twice by tls_shim.cmake. Every other symbol comes from the real library that each links.
#include <openssl/ssl.h>

#ifdef STANDS_IN_FOR_LIBSSL
#undef SSL_get_peer_certificate
X509* SSL_get_peer_certificate(const SSL* connection) {
  return SSL_get1_peer_certificate(connection);
}
#endif
