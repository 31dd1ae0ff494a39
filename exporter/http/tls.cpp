#include "exporter/http/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <type_traits>

namespace hca {
namespace {

template <class T, void (*Free)(T*)>
using Owned = std::unique_ptr<T, std::integral_constant<void (*)(T*), Free>>;
using Certificate = Owned<X509, X509_free>;
using Input = Owned<BIO, BIO_vfree>;

struct ClientRules {
  bool verify;
  std::vector<std::string> allowed_names;
};

// What OpenSSL's callbacks point at lives as long as the context does, which a connection can make
// longer than our own reference.
template <class T>
T* attach(SSL_CTX* context, T data) {
  static const int index = SSL_CTX_get_ex_new_index(
      0, nullptr, nullptr, nullptr,
      [](void*, void* kept, CRYPTO_EX_DATA*, int, long, void*) { delete static_cast<T*>(kept); });
  auto* kept = new T(std::move(data));
  SSL_CTX_set_ex_data(context, index, kept);
  return kept;
}

TlsContext new_context() {
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  // No resumption: it would let a client in without a look at today's rules.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  return context;
}

tl::unexpected<Error> openssl_failure(const std::string& what) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return failure(reason == nullptr ? what : what + " (" + reason + ")");
}

Input input_of(const std::string& text) {
  return Input(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// Without this OpenSSL would ask for a passphrase on the terminal.
int no_passphrase(char*, int, int, void*) { return -1; }

Result<std::vector<Certificate>> read_certificates(const std::string& pem,
                                                   const std::string& what) {
  const Input input = input_of(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(next);
    // Decodes the extensions now. Left to the first handshake, that is a write to a certificate
    // which threads share, ordered by an atomic inside OpenSSL that TSan cannot see.
    X509_check_purpose(next, -1, 0);
  }
  if (certificates.empty() || ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return openssl_failure(what + " is not a series of PEM certificates");
  }
  ERR_clear_error();
  return certificates;
}

// OpenSSL loads such a certificate, and then fails every handshake that depends on it.
bool is_malformed(const Certificate& certificate) {
  return (X509_get_extension_flags(certificate.get()) & EXFLAG_INVALID) != 0;
}

Result<void> use_identity(SSL_CTX* context, const TlsSettings& settings) {
  const auto chain = read_certificates(settings.certificate, "the certificate");
  if (!chain) return failure(chain.error());
  if (is_malformed(chain->front())) return failure("the certificate has a malformed extension");
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(input_of(settings.key).get(), nullptr, no_passphrase, nullptr));
  if (!key) return openssl_failure("the key is not a PEM private key without a passphrase");
  if (SSL_CTX_use_cert_and_key(context, chain->front().get(), key.get(), nullptr, 1) != 1) {
    return openssl_failure("the certificate and the key cannot be used together");
  }
  for (size_t i = 1; i < chain->size(); ++i) {
    if (SSL_CTX_add1_chain_cert(context, (*chain)[i].get()) != 1) {
      return openssl_failure("the certificate's chain cannot be used");
    }
  }
  return {};
}

bool has_name(X509* certificate, const std::string& wanted) {
  if (X509_check_ip_asc(certificate, wanted.c_str(), 0) == 1) return true;
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> names(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), i);
    if (name->type != GEN_DNS && name->type != GEN_EMAIL && name->type != GEN_URI) continue;
    const auto* text = reinterpret_cast<const char*>(ASN1_STRING_get0_data(name->d.ia5));
    if (std::string_view(text, ASN1_STRING_length(name->d.ia5)) == wanted) return true;
  }
  return false;
}

int check_client(X509_STORE_CTX* store, void* data) {
  const auto& rules = *static_cast<const ClientRules*>(data);
  if (rules.verify && X509_verify_cert(store) != 1) return 0;
  X509* client = X509_STORE_CTX_get0_cert(store);
  const auto named = [client](const std::string& name) { return has_name(client, name); };
  if (rules.allowed_names.empty() || std::ranges::any_of(rules.allowed_names, named)) return 1;
  X509_STORE_CTX_set_error(store, X509_V_ERR_APPLICATION_VERIFICATION);
  return 0;
}

Result<void> use_client_rules(SSL_CTX* context, const TlsSettings& settings) {
  const ClientAuth& auth = settings.client_auth;
  SSL_CTX_set_verify(
      context,
      (auth.request ? SSL_VERIFY_PEER : 0) | (auth.require ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
      nullptr);
  SSL_CTX_set_cert_verify_callback(
      context, check_client, attach(context, ClientRules{auth.verify, settings.allowed_names}));
  if (!auth.verify && settings.client_ca.empty()) return {};
  const auto authorities = read_certificates(settings.client_ca, "the client CA");
  if (!authorities) return failure(authorities.error());
  if (std::ranges::all_of(*authorities, is_malformed)) {
    return failure("every certificate of the client CA has a malformed extension");
  }
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  // An intermediate authority that is named here is trusted without its root.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  for (const Certificate& authority : *authorities) {
    X509_STORE_add_cert(store, authority.get());
    SSL_CTX_add_client_CA(context, authority.get());
  }
  return {};
}

Result<void> use_ciphers(SSL_CTX* context, const TlsSettings& settings) {
  if (settings.ciphers.empty()) {
    if (settings.max_version < TLS1_3_VERSION) return failure("no cipher suite is for TLS 1.2");
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  } else if (SSL_CTX_set_cipher_list(context, settings.ciphers.c_str()) != 1) {
    return openssl_failure("none of the cipher suites can be used");
  }
  if (SSL_CTX_set1_groups_list(context, settings.curves.c_str()) != 1) {
    return openssl_failure("the curves cannot be used");
  }
  // OpenSSL cannot be asked for them later.
  SSL_CTX_set_app_data(context, attach(context, settings.curves));
  if (settings.prefer_server_ciphers) SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);
  return {};
}

int hand_over(SSL* connection, int* /*alert*/, void* data) {
  TlsContext context;
  try {
    context = (*static_cast<std::function<TlsContext()>*>(data))();
  } catch (const std::exception&) {
    return SSL_CLIENT_HELLO_ERROR;
  }
  if (SSL_set_SSL_CTX(connection, context.get()) == nullptr) return SSL_CLIENT_HELLO_ERROR;
  // These were copied from the listener's context when the connection was accepted.
  SSL_set_verify(connection, SSL_CTX_get_verify_mode(context.get()), nullptr);
  SSL_set_min_proto_version(connection, SSL_CTX_get_min_proto_version(context.get()));
  SSL_set_max_proto_version(connection, SSL_CTX_get_max_proto_version(context.get()));
  SSL_set_options(connection, SSL_CTX_get_options(context.get()));
  SSL_set1_groups_list(connection,
                       static_cast<std::string*>(SSL_CTX_get_app_data(context.get()))->data());
  return SSL_CLIENT_HELLO_SUCCESS;
}

}  // namespace

Result<TlsContext> make_tls_context(const TlsSettings& settings) {
  TlsContext context = new_context();
  SSL_CTX_set_min_proto_version(context.get(), settings.min_version);
  SSL_CTX_set_max_proto_version(context.get(), settings.max_version);
  return use_identity(context.get(), settings)
      .and_then([&] { return use_client_rules(context.get(), settings); })
      .and_then([&] { return use_ciphers(context.get(), settings); })
      .map([&] { return context; });
}

TlsContext make_listener_context(std::function<TlsContext()> current) {
  TlsContext context = new_context();
  SSL_CTX_set_client_hello_cb(context.get(), hand_over, attach(context.get(), std::move(current)));
  return context;
}

}  // namespace hca
