// Linked only into the release's program, which carries its own OpenSSL.
#include <netdb.h>
#include <openssl/crypto.h>

// The host's openssl.cnf is for the host's OpenSSL, and can name modules that this one cannot load.
__attribute__((constructor)) static void ignore_host_configuration(void) {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}

// OpenSSL's archive refers to this obsolete function from code that the program never runs.
__attribute__((visibility("hidden"))) struct hostent* gethostbyname(const char* name) {
  (void)name;
  return NULL;
}
