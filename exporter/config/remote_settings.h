#pragma once

#include <array>

#include "base/settings.h"

// How `check HOST...` and `events HOST...` reach the daemons of other hosts.
namespace hca::setting {

inline Result<void> check_remote_timeout(std::string_view text) {
  const Duration timeout = parse_duration(text).value_or(Duration(0));
  if (timeout > Duration(0) && timeout <= std::chrono::hours(1)) return {};
  return failure("expected more than 0s and at most 1h");
}

inline constexpr DurationSetting kRemoteTimeout{
    "remote.timeout", "10s", "How long another host has to answer", check_remote_timeout};
inline constexpr SwitchSetting kRemoteTls{
    "remote.tls", "false",
    "Ask other hosts over TLS; remote.ca-file and remote.cert-file imply it"};
inline constexpr PathSetting kRemoteCaFile{
    "remote.ca-file", "",
    "The authority that signed their certificates, if not one of the system's"};
inline constexpr PathSetting kRemoteCertFile{"remote.cert-file", "",
                                             "The client certificate to show them"};
inline constexpr PathSetting kRemoteKeyFile{"remote.key-file", "",
                                            "Its key, if that is in another file"};
inline constexpr TextSetting kRemoteUsername{"remote.username", "",
                                             "The user name to give other hosts"};
inline constexpr PathSetting kRemotePasswordFile{"remote.password-file", "",
                                                 "The file that holds that user's password"};
inline constexpr PathSetting kRemoteHostsFile{
    "remote.hosts-file", "", "Addresses of node names that DNS lacks, in the form of /etc/hosts"};
inline constexpr TextSetting kRemoteProxy{
    "remote.proxy", "", "The URL of a proxy to go through; those in the environment are ignored"};

inline constexpr auto kOfRemote = std::to_array<const Setting*>(
    {&kRemoteTimeout, &kRemoteTls, &kRemoteCaFile, &kRemoteCertFile, &kRemoteKeyFile,
     &kRemoteUsername, &kRemotePasswordFile, &kRemoteHostsFile, &kRemoteProxy});

}  // namespace hca::setting
